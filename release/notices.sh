#!/usr/bin/env bash
# Prints the licence of everything that is compiled into any build of frost. It fails on a library
# that has none.
set -euo pipefail
cd "$(dirname "$0")/.."

# Lines of "name version<TAB>the library's folder<TAB>the folder of a package in use".
go_packages() {
  local format='{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}{{"\t"}}{{.Dir}}{{"\t"}}{{$.Dir}}{{end}}{{end}}'
  for os in linux darwin windows; do
    for arch in amd64 arm64; do
      GOOS=$os GOARCH=$arch CGO_ENABLED=0 go list -deps -tags nodynamic -f "$format" ./cmd/frost
    done
  done
  GOOS=linux GOARCH=amd64 CGO_ENABLED=1 go list -deps -tags gpu,nodynamic -f "$format" ./cmd/frost
  GOOS=js GOARCH=wasm go list -deps -f "$format" ./wasm
}

npm_packages() {
  (cd frontend && npm query .prod) | node -e '
    for (const p of JSON.parse(fs.readFileSync(0)))
      if (p.location) console.log([`${p.name} ${p.version} (npm)`, p.path, p.path].join("\t"))'
}

# Lines of "name version<TAB>licence file". Code that a library borrowed has its own, further down.
licence_files() {
  local name root folder found
  shopt -s nullglob nocaseglob
  while IFS=$'\t' read -r name root folder; do
    found=
    while [[ $folder == "$root"* ]]; do
      for file in "$folder"/{*licen[cs]e*,lib/licen[cs]e*,copying*,notice*,patents*}; do
        [[ -f $file && $file != *.go ]] && found=yes && printf '%s\t%s\n' "$name" "$file"
      done
      folder=${folder%/*}
    done
    [[ $found ]] || { echo "$name has no licence file in $root" >&2 && return 1; }
  done
}

toolchain=$(go env GOROOT)
files=$({ printf 'Go %s\t%s\t%s\n' "$(go env GOVERSION)" "$toolchain" "$toolchain" && go_packages && npm_packages; } |
  sort -u | licence_files | LC_ALL=C sort -u)
# github.com/gen2brain/avif links it in without its licence.
files+=$'\nlibyuv\trelease/libyuv.txt'

cat << 'END'
frost contains the libraries below, unmodified, each under its own licence. The source of a Go
module is at the address that names it, and `go mod download NAME@VERSION` fetches it.

HEIC files are read with libheif 1.18.2 and libde265 1.0.15, copyright struktur AG and Dirk Farin,
under the LGPL 3 (below, with the GPL 3, under github.com/gen2brain/heic). That module's lib/Makefile
names their source, patches it and builds it as WebAssembly. To use another version, build it so,
point frost's go.mod at your copy of the module, and run make. frost's source is under the MIT licence.
END
while IFS=$'\t' read -r name file; do
  printf '\n======== %s: %s\n\n' "$name" "${file##*/}"
  cat "$file"
done <<< "$files"
