# -object-file as editors and spreadsheets save it.
# shellcheck source=tests/s3/lib.sh
. "$SBK_SRCDIR/tests/s3/lib.sh"
start_scripted

# reads FORMAT: printf's output names the same objects as the clean file.
reads() {
    # shellcheck disable=SC2059 # the argument is the format
    printf "$1" >objects.csv
    run 0 plain -readers 1 -once true -seconds 60 -object-file objects.csv -verify-read-size true
    expect_requests 'map(select(.method == "GET") | [.key, .query.versionId]) ==
        [["a%20b", null], ["x%2C%22y%22", "v1"], ["%C3%A9", null]]'
}

reads 'a b,1000\n"x,""y""",1000,v1\né,1000\n'
reads '\357\273\277Key,Size (bytes),Version ID\r\na b,1000,\r\n"x,""y""",1000,v1\r\né,1000,'
reads '# a, "b\n\n a b , 1000 \n,,\n"# c, d",,\n"x,""y""" ,"1000", "v1",,\n \t\n"é",1000\n\n'
reads 'key,size\ra b,1000\r"x,""y""",1000,v1\ré,1000\r'

case_of "a pipe"
printf '\357\273\277a,1000\r\nb,1000' |
    run 0 plain -readers 1 -once true -seconds 60 -object-file /dev/stdin
expect_total get 2 2000

# refuses FORMAT PATTERN
refuses() {
    # shellcheck disable=SC2059
    printf "$1" >objects.csv
    run 2 plain -readers 1 -object-file objects.csv
    expect_error "objects.csv: $2"
}

refuses 'a,ten\n' 'line 1: .*size'
refuses 'a,1\r\n\r\nb,-5\r\n' 'line 3: .*size'
refuses 'a,1\nkey,size\n' 'line 2: .*size'
refuses 'a,1.2E+07\n' 'line 1: .*plain digits'
refuses 'a,99999999999999999999\n' 'line 1: .*size'
refuses '"two\nlines",1\nb\n' 'line 3: .*key,size'
refuses ',5\n' 'line 1: .*key,size'
refuses 'a,b,c,1\n' 'line 1: .*quotes'
refuses 'a,1\n"b,1\nc,1\n' 'line 2: .*not closed'
refuses 'a;1\n' 'line 1: .*commas'
refuses '\377\376a\0,\0001\0' 'line 1: .*UTF-16'
refuses 'caf\351,1\n' 'line 1: .*not UTF-8'
refuses '%01025d,1\n' 'line 1: .*1024 bytes'
run 2 plain -readers 1 -object-file absent.csv
expect_error 'absent.csv'
echo key,size >objects.csv
run 1 plain -readers 1 -object-file objects.csv
expect_error 'lists no object'
