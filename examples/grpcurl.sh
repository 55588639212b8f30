#!/bin/sh
# A station's life with nothing but grpcurl. Usage: grpcurl.sh SERVER
set -eu
server=$1
call() { grpcurl -plaintext -d "$2" "$server" "forewarn.v1.ForewarnService/$1"; }

grpcurl -plaintext "$server" list forewarn.v1.ForewarnService

call CreateStation '{"station": "example-grpcurl", "settings": {"target_error": 0.05}, "features": [
  {"name": "area", "type": "FEATURE_TYPE_NUMERIC"},
  {"name": "camera", "type": "FEATURE_TYPE_NOMINAL"}]}'

call AddSamples '{"batch": {"station": "example-grpcurl",
  "numeric_features": ["area"], "nominal_features": ["camera"], "samples": [
  {"id": "p1", "numbers": [12.5], "categories": ["left"], "label": "good"},
  {"id": "p2", "numbers": ["NaN"], "categories": [""], "label": "scratch"}]}}'

call GetStation '{"station": "example-grpcurl"}'
