#!/usr/bin/env bash
# After `./run package`: starts the Compose file, the StatefulSet's pod and the systemd unit under
# podman, and uses each as docs/deployment.md says. Needs root, docker-compose on the PATH, and
# Debian's catatonit and python3-yaml.
set -euo pipefail
cd "$(dirname "$0")/../.."
CONTAINER_ENGINE=podman
source tests/deploy/container/engine.sh
source tests/deploy/container/expect.sh
source tests/deploy/free_port.sh

root=$PWD
name=forewarn-deploy-$$
image=localhost/$name
folder=$(mktemp -d)
PATH=$root/build/bin:$PATH
unset "${!FOREWARN_@}"

# Compose and `kube play` cannot pass the flags of engine.sh.
export CONTAINERS_CONF=$folder/containers.conf
cat >"$CONTAINERS_CONF" <<'END'
containers.default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
engine.runtime = "runc"
END
export DOCKER_HOST=unix://$folder/podman.sock
podman system service --time 0 "$DOCKER_HOST" &>"$folder/service.log" &
service=$!

echo "services: {forewarn: {image: $image}}" >"$folder/image.yaml"
compose() {
  docker-compose --project-name "$name" -f "$root/deploy/compose.yaml" -f "$folder/image.yaml" "$@"
}

clean_up() {
  {
    compose down --volumes || true
    podman pod rm --force "$name" || true
    podman volume rm "$name" || true
    podman rm --force --volumes --time 0 "$name-systemd" || true
    podman rmi "$image-systemd" "$image" || true
    kill "$service"
  } &>/dev/null
  rm -r "$folder"
}
trap clean_up EXIT

podman build --quiet "${build_flags[@]}" --no-cache --build-context packages=build/packages \
  --build-arg "BASE_IMAGE=$base_image" --tag "$image" .
cd "$folder"
forewarn simulate --noise 1 --samples 500 >labels.csv

echo "Compose"
in-server() { compose exec -T forewarn "$@"; }
port=$(free_port)
export FOREWARN_PUBLISH=127.0.0.1:$port FOREWARN_TLS_NAMES=forewarn.plant.example
patience=10 expect "it comes up" 0 '' compose up -d
patience=60 expect "the CLI works inside" 0 '' in-server forewarn status
in-server cat /data/server.crt >server.crt
in-server forewarn token create camera1 --station line1 >camera1.token
at_station() {
  FOREWARN_SERVER=localhost:$port FOREWARN_CERTIFICATE=server.crt FOREWARN_TOKEN_FILE=camera1.token "$@"
}
expect "the certificate has the given name" 0 'DNS:forewarn.plant.example' \
  openssl x509 -in server.crt -noout -ext subjectAltName
expect "a station sends through the port" 0 '' at_station forewarn send line1 labels.csv --target-error 5%
expect "its token reaches no other" 1 'only station' at_station forewarn send line2 labels.csv
expect "it goes down" 0 '' compose down
expect "it comes up again" 0 '' compose up -d
patience=180 expect "keys and labels were kept" 2 'STOP' at_station forewarn check line1

echo "Kubernetes pod"
# podman knows neither StatefulSets nor namespaces, and would publish the ports.
/usr/bin/python3 - "$root/deploy/kubernetes.yaml" "$name" "$image" >pod.yaml <<'END'
import sys, yaml
manifest, name, image = sys.argv[1:]
pod = list(yaml.safe_load_all(open(manifest)))[1]["spec"]["template"]["spec"]
pod["volumes"].append({"name": "data", "persistentVolumeClaim": {"claimName": name}})
container = pod["containers"][0]
container.update(image=image, ports=[])
container["env"][0] = {"name": "NAMESPACE", "value": "default"}
yaml.dump({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": pod}, sys.stdout)
END
in_pod() { podman exec "$name-forewarn" "$@"; }
expect "it starts" 0 '' podman kube play --network none pod.yaml
patience=60 expect "the probes' port answers" 0 '' in_pod forewarn-server --check-health
expect "it makes a token" 0 'fw_' in_pod forewarn token create camera1 --station line1
expect "it is replaced" 0 '' podman kube play --replace --network none pod.yaml
patience=60 expect "the volume was kept" 0 'camera1' in_pod forewarn token list

echo "systemd"
mkdir systemd
cat >systemd/Dockerfile <<END
FROM $image
USER root
RUN apt-get update -qq && apt-get install -qq --no-install-recommends systemd && userdel forewarn
END
podman build --quiet "${build_flags[@]}" --tag "$image-systemd" systemd
podman run --detach --name "$name-systemd" --network none --no-healthcheck --systemd always \
  --volume "$folder/labels.csv:/labels.csv:ro" "$image-systemd" /lib/systemd/systemd >/dev/null
on_host() { podman exec "$name-systemd" env --ignore-environment PATH=/usr/bin "$@"; }
patience=60 expect "the unit starts" 0 '' on_host systemctl enable --now forewarn
patience=60 expect "loopback needs no set-up" 0 '' on_host forewarn send line1 /labels.csv --target-error 5% --wait
expect "its system calls are filtered" 0 'Seccomp:.2' \
  on_host cat "/proc/$(on_host systemctl show --property MainPID --value forewarn)/status"
on_host systemctl kill --signal KILL forewarn
patience=60 expect "a killed server is started again" 0 '^1$' on_host systemctl show --property NRestarts --value forewarn
grep '^FOREWARN_[A-Z_]*=[^ ]*$' "$root/docs/deployment.md" |
  podman exec --interactive "$name-systemd" tee /etc/default/forewarn
on_host systemctl restart forewarn
patience=60 expect "the documented settings turn on TLS" 2 'STOP' on_host forewarn check line1 \
  --certificate /var/lib/forewarn/server.crt --token-file /var/lib/forewarn/admin.token
expect "its health is checked under TLS" 0 '' on_host forewarn-server --check-health
on_host systemctl stop forewarn
expect "it stops cleanly" 0 '^success$' on_host systemctl show --property Result --value forewarn
