snipgate_layer(snipgate_instruction
  SOURCES instruction.cpp mentions.cpp sections.cpp sentences.cpp
  PUBLIC snipgate_policy snipgate_prompts
  PRIVATE snipgate_fmt PkgConfig::re2
  COLD)
snipgate_embed(snipgate_instruction FUNCTION snipgate::instruction::library_files
               BASE ${PROJECT_SOURCE_DIR}/policies FILES library-names.txt)
