# shellcheck shell=sh
# make_certificate NAME: writes NAME.crt and NAME.key, self-signed, for 127.0.0.1.
make_certificate() {
    need openssl
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 \
        -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1,DNS:127.0.0.1 \
        -keyout "$1.key" -out "$1.crt" 2>/dev/null
    chmod 600 "$1.key"
}
