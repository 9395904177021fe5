// What a user's operator can add to a kernel beyond expressions.

//: foreign_wrapper
static inline void ${name}(${parameters}) {
    ${packing}
    ${result} result = ${call};
$if size
    typedef char the_struct_has_another_size_in_cpp[sizeof result == ${size} ? 1 : -1];
$end
    ${unpacking}
}

//: user_loop
${declarations}
for (int ${counter} = 0;; ++${counter}) {
    ${condition}
    if (!${goes_on}) break;
    ${body}
}
