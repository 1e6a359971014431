// A stand-in for NVRTC that compiles the same sources with the host's compiler.
#include <dlfcn.h>
#include <nvrtc.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <regex>
#include <sstream>

#include "module.h"

namespace fs = std::filesystem;

struct _nvrtcProgram {
    std::string source, log, cubin;
};

namespace {

std::string contents(const fs::path &path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

bool compiler(const fs::path &folder, const std::string &arguments) {
    return system(("cd '" + folder.string() + "' && g++ -std=c++20 " + arguments + " 2>>log").c_str()) == 0;
}

// registry lists the kernels in preprocessed source, with their launch bounds.
std::string registry(const std::string &source) {
    std::regex kernel(R"(__global__\s+(?:__launch_bounds__\((\d+)[^)]*\)\s+)?void\s+(\w+))");
    std::string list;
    for (std::sregex_iterator match(source.begin(), source.end(), kernel), end; match != end; ++match) {
        list += "RIG_KERNEL(" + match->str(2) + ", " + (match->length(1) ? match->str(1) : "1024") + ")";
    }
    return "\nRIG_MODULE(" + list + ")\n";
}

fs::path own_folder() {
    Dl_info self;
    dladdr((void *)nvrtcVersion, &self);
    return fs::absolute(self.dli_fname).parent_path();
}

// build leaves kernels.so in the folder. Linking without the sanitizers' own run times lets the
// stand-in driver take their hooks.
bool build(const fs::path &folder, const std::string &source, const std::string &defines) {
    fs::path prelude = own_folder() / "prelude.h";
    std::ofstream(folder / "kernels.cc") << source;
    if (!compiler(folder, defines + " -E -P kernels.cc -o expanded")) return false;
    std::ofstream(folder / "kernels.cc", std::ios::app) << registry(contents(folder / "expanded"));
    return compiler(folder, defines + " -include '" + prelude.string() + "' -O2 -fPIC -fno-strict-aliasing -fno-gnu-unique"
                            " -fno-threadsafe-statics -fsanitize=thread,alignment,bounds -fno-sanitize-recover"
                            " --param tsan-instrument-func-entry-exit=0 -c kernels.cc") &&
           compiler(folder, "-shared -Wl,-Bsymbolic kernels.o -o kernels.so");
}

} // namespace

nvrtcResult nvrtcVersion(int *major, int *minor) {
    *major = RIG_CUDA_MAJOR, *minor = 0;
    return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult) { return "refused by the test rig"; }

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *, int, const char *const *, const char *const *) {
    *program = new _nvrtcProgram{source, "", ""};
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
    delete *program;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
    rig::CubinHeader header = {"rig", 0, 0};
    std::string defines;
    for (const char *option : std::vector(options, options + count)) {
        if (std::regex_match(option, std::regex(R"(-D\w+=\w+)"))) {
            defines += std::string(" ") + option;
        } else if (sscanf(option, "--gpu-architecture=sm_%d", &header.capability) != 1 && strcmp(option, "--std=c++17") != 0) {
            return NVRTC_ERROR_INVALID_OPTION;
        }
    }
    // Many tests start from an empty cache of their own, so each object is built once and kept.
    fs::path kept = own_folder() / "cache" / (std::to_string(std::hash<std::string>()(defines + program->source)) + ".so");
    if (!fs::exists(kept)) {
        fs::create_directories(kept.parent_path());
        std::string folder = kept.parent_path() / "build-XXXXXX";
        if (!mkdtemp(folder.data())) return NVRTC_ERROR_INTERNAL_ERROR;
        if (build(folder, program->source, defines)) fs::rename(folder + "/kernels.so", kept);
        program->log = contents(folder + "/log");
        fs::remove_all(folder);
    }
    std::string object = contents(kept);
    header.bytes = object.size();
    program->cubin = std::string((char *)&header, sizeof header) + object;
    return object.empty() ? NVRTC_ERROR_COMPILATION : NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size) {
    *size = program->log.size() + 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log) {
    strcpy(log, program->log.c_str());
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
    *size = program->cubin.size();
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin) {
    program->cubin.copy(cubin, program->cubin.size());
    return NVRTC_SUCCESS;
}

// The real cuDNN looks for these, and complains aloud if they are missing.
nvrtcResult nvrtcGetPTXSize(nvrtcProgram, size_t *) { return NVRTC_ERROR_INVALID_PROGRAM; }
nvrtcResult nvrtcGetPTX(nvrtcProgram, char *) { return NVRTC_ERROR_INVALID_PROGRAM; }
extern "C" nvrtcResult __nvrtcCPEx() { return NVRTC_ERROR_INVALID_PROGRAM; }
