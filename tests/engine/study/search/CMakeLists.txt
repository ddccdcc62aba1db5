manyrun_test(search manyrun::study_search manyrun::random manyrun::stats)
