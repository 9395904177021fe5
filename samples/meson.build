terrain_sample = executable('terrain', 'terrain.cpp', dependencies: lazy_array)
