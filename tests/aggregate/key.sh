# shellcheck shell=sh
# -keyfile: only a holder of the key is heard or spoken to, and nothing travels in the clear.
# shellcheck source=tests/aggregate/common.sh
. "$SBK_SRCDIR/tests/aggregate/common.sh"

need_feature OPENSSL
need openssl socat

openssl rand -hex 32 >key
openssl rand -hex 32 >other
printf '\357\273\277%s\r\n\r\n' "$(cat key)" >key-from-windows
sbk-run -class perlbench -records 2000000 -node-name telltale >raw.sbk

listen secure -clients 2 -keyfile key
listener=$pid

case_of 'the wrong key, or none'
expect_exit 1 sbk-aggregate -connect "$address" -keyfile other raw.sbk
expect_text err 'same key'
expect_exit 1 sbk-aggregate -connect "$address" raw.sbk
expect_text err 'needs -keyfile'

case_of 'OpenSSL, given the digest of the key, gets TLS 1.3'
secret=$(printf %s "$(cat key)" | openssl dgst -sha256 -r | cut -d ' ' -f 1)
openssl s_client -connect "$address" -psk "$secret" -psk_identity sbk </dev/null >tls.txt 2>&1 || :
expect_text tls.txt 'Reused, TLSv1.3'

case_of 'the right key, through a relay that records the traffic'
port=$(free_port)
background relay.log socat -r wire "TCP-LISTEN:$port,bind=127.0.0.1" "TCP:$address"
client driven -records 30 -keyfile key
sbk-aggregate -connect "127.0.0.1:$port" -keyfile key-from-windows -reduce false raw.sbk
finish 0 "$pid" "$listener"
report 0 secure.sbk
expect_json out 'total("write").records == 2000030'
[ "$(wc -c <wire)" -gt 2000000 ] || fail 'the relay saw too little'
expect_no_text wire telltale
for file in secure.sbk secure.log driven.log; do expect_no_text "$file" "$(cat key)"; done

case_of 'a client trusts neither a certificate nor a listener without the key'
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost \
    -keyout server.pem -out server.crt 2>/dev/null
port=$(free_port)
background impostor.log openssl s_server -www -accept "127.0.0.1:$port" \
    -key server.pem -cert server.crt
expect_exit 1 sbk-aggregate -connect "127.0.0.1:$port" -keyfile key raw.sbk
expect_text err 'TLS handshake failed'
listen plain
expect_exit 1 sbk-aggregate -connect "$address" -keyfile key raw.sbk
expect_text err 'TLS handshake failed'

case_of 'unusable keys'
echo short >short
for unusable in short missing . raw.sbk; do
    expect_exit 2 sbk-aggregate -listen 0 -keyfile "$unusable"
    expect_text err "keyfile $unusable: "
done
