# suite.sh holds the cases. Each driver's own local.mk adds its file here to TESTS.
