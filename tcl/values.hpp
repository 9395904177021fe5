#pragma once

#include <tcl.h>

#include <span>
#include <string>
#include <vector>

#include "lib/registry/signature.hpp"

// Between Tcl's values and the registry's. Each function throws the library's errors.
namespace lazy::tcl {

using registry::value;

/// Holds a reference while it lives.
class reference {
public:
    explicit reference(Tcl_Obj* object) : object_(object) { Tcl_IncrRefCount(object_); }
    reference(const reference& other) : reference(other.object_) {}
    reference& operator=(const reference&) = delete;
    ~reference() { Tcl_DecrRefCount(object_); }

    Tcl_Obj* get() const { return object_; }

private:
    Tcl_Obj* object_;
};

/// In the system's encoding, as a path has to be.
std::string text_of(Tcl_Obj* object);
reference from_text(std::string_view text);

/// The array that an object stands for, which only an object that is not shared may change; or null.
value* array_in(Tcl_Obj* object);
/// Whether the object is an array or a list already, whose text may take long to make.
bool is_structured(Tcl_Obj* object);
/// An array, a number, nested lists of these, or else a string.
value to_value(Tcl_Obj* object);
/// The same, read as a parameter's kind asks.
value to_value(Tcl_Obj* object, const registry::parameter& target);

/// A single real number is read, and becomes a plain one. Structs become a dictionary of their fields.
reference from_value(const value& given);
/// The elements as nested lists. A complex number is a pair, and a date or a duration is its count.
reference to_lists(const any_array& array);

}  // namespace lazy::tcl
