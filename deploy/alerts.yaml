# Prometheus alert rules. Start the server with --metrics-listen and scrape it as job "forewarn".
groups:
  - name: forewarn
    rules:
      - alert: ForewarnStop
        expr: forewarn_station_verdict{verdict="STOP"} == 1
        labels:
          severity: warning
        annotations:
          summary: Labelling at {{ $labels.station }} will not reach its target.
      - alert: ForewarnNeedsReview
        expr: forewarn_station_verdict{verdict="NEEDS_REVIEW"} == 1
        labels:
          severity: info
        annotations:
          summary: The result at {{ $labels.station }} needs a person to look at it.
      - alert: ForewarnStaleCheckpoint
        expr: max without (state) (forewarn_station_checkpoint_state{state=~"OVERDUE|FAILED"}) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The verdict at {{ $labels.station }} is stale; a checkpoint is overdue or failed.
      - alert: ForewarnWritesFailing
        expr: increase(forewarn_write_failures_total[5m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot store labels. Check its disk."
      - alert: ForewarnReadsFailing
        expr: forewarn_database_readable == 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot read its stations, so their alerts are frozen."
      - alert: ForewarnConnectionsRefused
        expr: increase(forewarn_refused_connections_total[5m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} turns clients away. Raise its limit of open files."
      - alert: ForewarnWalGrowing
        expr: forewarn_wal_bytes > 128 * 1024 * 1024
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A read of the database at {{ $labels.instance }} has been left open. End it.
      - alert: ForewarnCertificateExpiring
        expr: forewarn_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels:
          severity: warning
        annotations:
          summary: The certificate of {{ $labels.instance }} has less than 14 days left. Renew it.
      - alert: ForewarnDown
        expr: up{job="forewarn"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} does not answer, so no other alert can fire."
      # Service discovery drops a target that is gone, and `up` with it.
      - alert: ForewarnNotScraped
        expr: absent(up{job="forewarn"})
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Prometheus knows of no Forewarn server, so no other alert can fire.
