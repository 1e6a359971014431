// BIND defines call_NAME, which calls NAME in a library that was opened at run time. The call goes
// through the type in NVIDIA's header, so the compiler checks the arguments against it.
#include <dlfcn.h>

#define BIND_UNWRAP(...) __VA_ARGS__
#define BIND(result, name, parameters, arguments)                           \
    static inline result call_##name(void *library, BIND_UNWRAP parameters) { \
        return ((__typeof__(name) *)dlsym(library, #name))arguments;        \
    }
