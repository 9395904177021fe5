"""The steps and sweeps of `programs`, rewritten by hand for other compilers. A port has its program's name."""
