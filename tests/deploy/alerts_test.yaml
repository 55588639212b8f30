rule_files: [../../deploy/alerts.yaml]
tests:
  - name: a STOP fires until it is withdrawn
    interval: 1m
    input_series:
      - {series: 'forewarn_station_verdict{station="a",verdict="STOP"}', values: 0 1 0}
      - {series: 'forewarn_station_verdict{station="a",verdict="NEEDS_REVIEW"}', values: 0 0 1}
    alert_rule_test:
      - {alertname: ForewarnStop, eval_time: 0m}
      - alertname: ForewarnStop
        eval_time: 1m
        exp_alerts:
          - exp_labels: {station: a, verdict: STOP, severity: warning}
            exp_annotations: {summary: Labelling at a will not reach its target.}
      - {alertname: ForewarnStop, eval_time: 2m}
      - alertname: ForewarnNeedsReview
        eval_time: 2m
        exp_alerts:
          - exp_labels: {station: a, verdict: NEEDS_REVIEW, severity: info}
            exp_annotations: {summary: The result at a needs a person to look at it.}

  - name: five stale minutes fire, whether overdue or failed
    interval: 1m
    input_series:
      - {series: 'forewarn_station_checkpoint_state{station="a",state="OVERDUE"}', values: 1x2 0x3}
      - {series: 'forewarn_station_checkpoint_state{station="a",state="FAILED"}', values: 0x2 1x3}
      - {series: 'forewarn_station_checkpoint_state{station="b",state="PENDING"}', values: 1x6}
    alert_rule_test:
      - {alertname: ForewarnStaleCheckpoint, eval_time: 4m}
      - alertname: ForewarnStaleCheckpoint
        eval_time: 6m
        exp_alerts:
          - exp_labels: {station: a, severity: warning}
            exp_annotations:
              summary: The verdict at a is stale; a checkpoint is overdue or failed.

  - name: failed writes and a silent server fire
    interval: 1m
    input_series:
      - {series: 'forewarn_write_failures_total{instance="host"}', values: 0 0 3 3}
      - {series: 'up{job="forewarn",instance="host"}', values: 1 0 0 0}
    alert_rule_test:
      - {alertname: ForewarnWritesFailing, eval_time: 1m}
      - alertname: ForewarnWritesFailing
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: host, severity: critical}
            exp_annotations: {summary: host cannot store labels. Check its disk.}
      - {alertname: ForewarnDown, eval_time: 2m}
      - alertname: ForewarnDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: forewarn, instance: host, severity: critical}
            exp_annotations: {summary: "host does not answer, so no other alert can fire."}

  - name: failed reads fire until they pass
    interval: 1m
    input_series:
      - {series: 'forewarn_database_readable{instance="host"}', values: 1 0 1}
    alert_rule_test:
      - {alertname: ForewarnReadsFailing, eval_time: 0m}
      - alertname: ForewarnReadsFailing
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: host, severity: critical}
            exp_annotations: {summary: "host cannot read its stations, so their alerts are frozen."}
      - {alertname: ForewarnReadsFailing, eval_time: 2m}

  - name: a target that vanishes fires
    interval: 1m
    input_series:
      - {series: 'up{job="forewarn",instance="host"}', values: 1 1 1 stale}
    alert_rule_test:
      - {alertname: ForewarnNotScraped, eval_time: 4m}
      - alertname: ForewarnNotScraped
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: forewarn, severity: critical}
            exp_annotations:
              summary: Prometheus knows of no Forewarn server, so no other alert can fire.

  - name: refusals, a long log and a certificate near its end fire
    interval: 1m
    input_series:
      - {series: 'forewarn_refused_connections_total{instance="host"}', values: 0 0 3+0x10}
      - {series: 'forewarn_wal_bytes{instance="host"}', values: 4e6 2e8+0x11}
      # 14 days and 90 seconds after the test begins.
      - {series: 'forewarn_certificate_expiry_timestamp_seconds{instance="host"}', values: 1209690+0x3}
    alert_rule_test:
      - {alertname: ForewarnConnectionsRefused, eval_time: 1m}
      - alertname: ForewarnConnectionsRefused
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: host, severity: critical}
            exp_annotations: {summary: host turns clients away. Raise its limit of open files.}
      - {alertname: ForewarnWalGrowing, eval_time: 10m}
      - alertname: ForewarnWalGrowing
        eval_time: 11m
        exp_alerts:
          - exp_labels: {instance: host, severity: warning}
            exp_annotations: {summary: A read of the database at host has been left open. End it.}
      - {alertname: ForewarnCertificateExpiring, eval_time: 1m}
      - alertname: ForewarnCertificateExpiring
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: host, severity: warning}
            exp_annotations: {summary: The certificate of host has less than 14 days left. Renew it.}
