# tests of the S3 plugin are in tests/interop
