codegen_sources = []
