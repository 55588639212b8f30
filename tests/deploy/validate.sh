#!/usr/bin/env bash
# Checks each file in deploy/ with the tool that will read it. Needs promtool, docker-compose,
# systemd-analyze, openssl, etcd, kube-apiserver and kubectl on the PATH, but no container engine.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/deploy/free_port.sh

folder=$(mktemp -d)
servers=()
trap 'kill -KILL "${servers[@]}" 2>/dev/null || true; wait 2>/dev/null; rm -r "$folder"' EXIT

promtool check rules deploy/alerts.yaml
promtool test rules tests/deploy/alerts_test.yaml

docker-compose --file deploy/compose.yaml config --quiet
echo "Compose accepts compose.yaml"

# The program need not be installed, and a misspelt setting draws only a complaint, not a failure.
sed 's|^ExecStart=/usr/bin/forewarn-server$|ExecStart=/bin/true|' deploy/forewarn.service \
  >"$folder/forewarn.service"
if ! complaints=$(systemd-analyze verify "$folder/forewarn.service" 2>&1) || [[ $complaints ]]; then
  echo "$complaints"
  exit 1
fi
systemd-analyze security --offline=true --threshold=15 "$folder/forewarn.service" | tail -n 1

# A real API server, with no nodes, applies the schema and the "restricted" pod security standard.
etcd_url=http://127.0.0.1:$(free_port)
api_port=$(free_port)
token=$(openssl rand -hex 16)
echo "$token,admin,1,system:masters" >"$folder/tokens.csv"
openssl genrsa -out "$folder/accounts.key" 2>/dev/null
etcd --data-dir "$folder/etcd" --listen-client-urls "$etcd_url" --advertise-client-urls "$etcd_url" \
  --listen-peer-urls http://127.0.0.1:0 &>"$folder/etcd.log" &
servers+=($!)
kube-apiserver --etcd-servers "$etcd_url" --cert-dir "$folder" --secure-port "$api_port" \
  --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
  --token-auth-file "$folder/tokens.csv" --service-cluster-ip-range 10.0.0.0/24 \
  --service-account-issuer test --service-account-key-file "$folder/accounts.key" \
  --service-account-signing-key-file "$folder/accounts.key" &>"$folder/api.log" &
servers+=($!)

kubectl=(kubectl --kubeconfig /dev/null --cache-dir "$folder/cache" --token "$token"
  --server "https://127.0.0.1:$api_port" --certificate-authority "$folder/apiserver.crt")
until "${kubectl[@]}" get namespace default &>/dev/null; do
  if ((SECONDS > 300)) || ! kill -0 "${servers[1]}"; then
    tail "$folder/etcd.log" "$folder/api.log"
    exit 1
  fi
  sleep 0.5
done
"${kubectl[@]}" label namespace default pod-security.kubernetes.io/warn=restricted
"${kubectl[@]}" apply --validate=strict --warnings-as-errors --filename deploy/kubernetes.yaml
