# For Doxygen: the plain comment above a header's namespace is about the whole file.
/^namespace/ { is_past = 1 }
!is_past && /^\/\/ / { sub(/^\/\//, has_begun++ ? "///" : "/// @file\n///") }
# Doxygen would take a bare header's name for HTML, and fmt's classes for ours.
/^\/\/\/ / { gsub(/ <functional>/, " `<functional>`") }
/^}  \/\/ namespace lazy$/ && FILENAME ~ /print.hpp$/ { print; exit }
{ print }
