# shellcheck shell=bash
# Sourced by the container tests. It sets
#   engine         the command: CONTAINER_ENGINE, else Docker if an engine answers, else podman
#   base_image     a bare Debian 12: BASE_IMAGE, else Docker Hub's or one bootstrapped here
#   build_flags, run_flags, online_flags   what that engine needs to build, to run, and to reach apt
# shellcheck disable=SC2034

engine=("${CONTAINER_ENGINE:-$(docker info >/dev/null 2>&1 && echo docker || echo podman)}")
base_image=${BASE_IMAGE:-docker.io/library/debian:bookworm-slim}
build_flags=()
run_flags=()
online_flags=()

# Makes the base image from this machine's Debian mirror, so that no image registry is needed.
bootstrap_base_image() {
  local mirror folder
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
  folder=$(mktemp -d)
  debootstrap --variant=minbase bookworm "$folder" "$mirror" >/dev/null
  chmod 755 "$folder"
  tar -C "$folder" --exclude='./var/cache/apt/archives/*.deb' -c . |
    "${engine[@]}" import --quiet - "$base_image"
  rm -rf "$folder"
}

if [[ ${engine[0]} == podman ]]; then
  # These also work inside a sandbox, where crun, bridges and podman's default limits may not.
  engine+=(--runtime runc)
  run_flags=(--ulimit nofile=4096:4096 --ulimit nproc=4096:4096)
  online_flags=(--network host)
  build_flags=(--format docker "${run_flags[@]}" "${online_flags[@]}")
  if [[ -z ${BASE_IMAGE-} ]] && ((EUID == 0)); then
    base_image=localhost/forewarn-base:bookworm
    podman image exists "$base_image" || bootstrap_base_image
  fi
fi
