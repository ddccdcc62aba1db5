manyrun_test(client_data manyrun::client_data manyrun::client_spec)
