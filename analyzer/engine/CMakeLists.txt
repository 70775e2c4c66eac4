snipgate_layer(snipgate_engine
  SOURCES apply_rules.cpp blame.cpp check.cpp check_cell.cpp checked_cells.cpp
  PUBLIC snipgate_semantic snipgate_fmt)
