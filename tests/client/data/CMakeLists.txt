manyrun_test(client_data manyrun::common_csv manyrun::client_spec)
