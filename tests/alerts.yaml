# For `promtool test rules`, which the fleet-monitor scenario runs.
rule_files: [../deploy/alerts.yaml]
evaluation_interval: 5m
tests:
  - interval: 5m
    input_series:
      - series: kubectl_deprovision_stuck_age_seconds{kind="Widget",namespace="shop",rule="controller/gone"}
        values: 600+300x24
      - series: kubectl_deprovision_scan_timestamp_seconds
        values: 0+0x24
      - series: kubectl_deprovision_scan_complete
        values: 0+0x24
    alert_rule_test:
      - {eval_time: 30m, alertname: DeletionStuck, exp_alerts: []}
      - {eval_time: 30m, alertname: DeletionScanStale, exp_alerts: []}
      - eval_time: 90m
        alertname: DeletionStuck
        exp_alerts:
          - exp_labels: {kind: Widget, namespace: shop, rule: controller/gone, severity: warning}
            exp_annotations:
              summary: A Widget has been deleting for over an hour (controller/gone).
              description: Run `kubectl deprovision why -A` to see the cause.
      - eval_time: 90m
        alertname: DeletionScanStale
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: No scan for stuck deletions has finished in the last hour.}
      - eval_time: 90m
        alertname: DeletionScanIncomplete
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: The scan for stuck deletions cannot read everything.
              description: Run `kubectl deprovision why -A` as the monitor to see what. If a type is forbidden, run `kubectl deprovision role | kubectl apply -f -`.
