# shellcheck shell=sh
# The independent client, and an environment without the user's own AWS settings.
need_driver s3
/usr/bin/python3 -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("boto3"))' ||
    skip "python3-boto3 is not installed"

for variable in $(env | sed -n 's/^\(AWS_[A-Z0-9_]*\)=.*/\1/p; s/^\(SBK_S3_[A-Z_]*\)=.*/\1/p'); do
    unset "$variable"
done
unset SSL_CERT_FILE
export HOME="$PWD" AWS_EC2_METADATA_DISABLED=true

# client COMMAND BUCKET ARGUMENT...: see client.py.
# shellcheck disable=SC2154 # a server's start sets $s3_url
client() {
    /usr/bin/python3 "$SBK_SRCDIR/tests/s3/client.py" "$s3_url" "${s3_region:-us-east-1}" \
        "${s3_cacert:-}" "$@"
}

# expect_count BUCKET COUNT [PREFIX]
expect_count() {
    expect_equal "$(client keys "$1" "${3:-}" | wc -l)" "$2" "the number of objects in $1"
}
