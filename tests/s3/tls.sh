# All fifteen operations over HTTPS with many in flight, and TLS that goes wrong.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
# shellcheck source=tests/s3/cases.sh
. "$SBK_SRCDIR/tests/s3/cases.sh"
start_minio tls

check_object_operations objects -cacert "$s3_cacert" -async-depth 4
check_tag_operations tags -cacert "$s3_cacert" -async-depth 4
check_bucket_operations made -cacert "$s3_cacert" -async-depth 4
check_multipart parts -cacert "$s3_cacert"

case_of "certificates are checked unless the user says otherwise"
run 1 objects -records 1
expect_error 'untrusted certificate.*-cacert'
run 0 objects -records 1 -insecure true
(export AWS_CA_BUNDLE="$s3_cacert" && run 0 objects -records 1)
(export SSL_CERT_FILE="$s3_cacert" && run 0 objects -records 1)
echo nonsense >bad.pem
run 1 objects -records 1 -cacert bad.pem
expect_error 'PEM'

case_of "the certificate must be for the name"
s3_url=https://other.localhost:${s3_url##*:}
run 1 objects -records 1 -cacert "$s3_cacert"
expect_error 'untrusted certificate'

case_of "HTTP to an HTTPS port"
s3_url=127.0.0.1:${s3_url##*:}
run 1 objects -records 1
expect_error 'use https://'
