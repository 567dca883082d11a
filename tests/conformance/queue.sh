# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"

# The queue exists only while it has a reader.
on_target() {
    shift
    case " $* " in
    *' -readers '*) "$@" -class queue ;;
    *) "$@" -class queue -readers 1 ;;
    esac
}

conform mixed paced
