manyrun_test(calendar manyrun::calendar)
