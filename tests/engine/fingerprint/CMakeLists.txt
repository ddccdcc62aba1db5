manyrun_test(fingerprint manyrun::experiment)
