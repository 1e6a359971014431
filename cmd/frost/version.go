package main

import "runtime/debug"

// release is the newest heading of CHANGELOG.md, from which `make dist` names its archives.
const release = "0.1.0"

// version is the release and, in a build from a git checkout, its commit:
// 0.1.0+1a2b3c4d5e6f, with .dirty after uncommitted changes.
func version() string {
	var commit, dirty string
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				commit = "+" + setting.Value[:min(12, len(setting.Value))]
			case setting.Key == "vcs.modified" && setting.Value == "true":
				dirty = ".dirty"
			}
		}
	}
	return release + commit + dirty
}
