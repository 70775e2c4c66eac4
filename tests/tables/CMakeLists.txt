snipgate_pytest(tables PATH .)
