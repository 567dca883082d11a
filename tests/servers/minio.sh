# shellcheck shell=sh
# A private MinIO server on loopback. Source this after tests/lib.sh.

# start_minio [tls]: sets $s3_url and $s3_pid, and exports the login as SBK_S3_ACCESS_KEY and
# SBK_S3_SECRET_KEY. With tls, $s3_cacert is the certificate to trust.
# shellcheck disable=SC2034,SC2120,SC2154 # results are for the caller; background sets $pid
start_minio() {
    need minio curl python3
    minio_home=$(mktemp -d "$PWD/minio.XXXXXX")
    minio_port=$(free_port)
    mkdir "$minio_home/data" "$minio_home/certs"
    s3_url=http://127.0.0.1:$minio_port s3_cacert=
    if [ "${1:-}" = tls ]; then
        need openssl
        s3_url=https://127.0.0.1:$minio_port s3_cacert=$minio_home/certs/public.crt
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 \
            -subj /CN=sbk-test -addext subjectAltName=IP:127.0.0.1,DNS:localhost \
            -keyout "$minio_home/certs/private.key" -out "$s3_cacert" 2>/dev/null
    fi
    unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_PROFILE AWS_REGION \
        AWS_DEFAULT_REGION AWS_ENDPOINT_URL AWS_ENDPOINT_URL_S3 AWS_CA_BUNDLE
    export SBK_S3_ACCESS_KEY=sbk-tester SBK_S3_SECRET_KEY=minio-test-secret
    background "$minio_home/log" env HOME="$minio_home" MINIO_UPDATE=off MINIO_BROWSER=off \
        MINIO_CALLHOME_ENABLE=off MINIO_DOMAIN=localhost \
        MINIO_ROOT_USER=$SBK_S3_ACCESS_KEY MINIO_ROOT_PASSWORD=$SBK_S3_SECRET_KEY \
        MINIO_KMS_SECRET_KEY="test:$(head -c 32 /dev/urandom | base64)" \
        minio server --quiet --address "127.0.0.1:$minio_port" --certs-dir "$minio_home/certs" \
        "$minio_home/data"
    s3_pid=$pid
    wait_until curl -fsk "$s3_url/minio/health/cluster"
}
