# docker compose -f deploy/compose.yaml up -d
name: forewarn
services:
  forewarn:
    image: forewarn:0.2.0
    build: ..
    restart: unless-stopped
    ports:
      # FOREWARN_PUBLISH is the PORT or ADDRESS:PORT on this host.
      - "${FOREWARN_PUBLISH:-50051}:50051"
    environment:
      # The names that stations reach this host by. They enter the certificate at the first start.
      FOREWARN_TLS_NAMES: ${FOREWARN_TLS_NAMES:-localhost}
    volumes:
      - data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging:
      driver: json-file
      options:
        max-size: 50m
volumes:
  data:
