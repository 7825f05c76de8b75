# For promtool test rules: each alert fires for its fault, and none for the port "healthy".
rule_files: [../../.packaging/prometheus/ibtop.rules.yml]
tests:
  - name: each alert fires for its fault
    interval: 1m
    input_series:
      - {series: 'ibtop_scan_complete', values: '1x10 0x10'}
      - {series: 'ibtop_check_status{instance="warning"}', values: '1x20'}
      - {series: 'ibtop_check_status', values: '0x10 3x10'}
      - {series: 'node_textfile_mtime_seconds{file="/a/ibtop.prom"}', values: '0+60x10 600x10'}
      - {series: 'node_textfile_mtime_seconds{file="/a/ibtop-check.prom"}', values: '0+60x10 600x10'}
      - {series: 'node_textfile_mtime_seconds{file="/a/other.prom"}', values: '0x20'}
      - {series: 'ibtop_port_up{port="healthy"}', values: '1x20'}
      - {series: 'ibtop_port_up{port="slower"}', values: '1x20'}
      - {series: 'ibtop_port_up{port="faster"}', values: '1x20'}
      - {series: 'ibtop_port_up{port="spare"}', values: '0x20'}
      - {series: 'ibtop_port_up{port="down"}', values: '1x10 0x10'}
      - {series: 'ibtop_port_up{port="vanished"}', values: '1x10 stale'}
      - {series: 'ibtop_rate_gbps{port="healthy"}', values: '400x20'}
      - {series: 'ibtop_rate_gbps{port="slower"}', values: '400x10 200x10'}
      - {series: 'ibtop_rate_gbps{port="faster"}', values: '200x10 400x10'}
      - {series: 'ibtop_link_downed_total{port="healthy"}', values: '7x20'}
      - {series: 'ibtop_link_downed_total{port="flapping"}', values: '7x10 8+1x10'}
      - {series: 'ibtop_symbol_error_total{port="healthy"}', values: '500x15 503x5'}
      - {series: 'ibtop_symbol_error_total{port="noisy"}', values: '500x10 503+3x10'}
      - {series: 'ibtop_port_rcv_errors_total{port="healthy"}', values: '90x20'}
      - {series: 'ibtop_port_rcv_errors_total{port="receive_errors"}', values: '90x15 91x5'}
      - {series: 'ibtop_saturated{port="saturated",counter="symbol_error"}', values: '_x15 1x5'}
      - {series: 'ibtop_saturated{port="healthy",counter="xmit_wait"}', values: '1x20'}
      - {series: 'ibtop_finding{code="no_sm",severity="critical"}', values: '_x11 1x10'}
      - {series: 'ibtop_finding{code="link_degraded",severity="critical",port="degraded"}', values: '_x11 1x10'}
      - {series: 'ibtop_finding{code="old_errors",severity="info",port="healthy"}', values: '1x20'}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 10m, exp_samples: []}
      - expr: count by (alertname, port) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="ScanIncomplete"}', value: 1}
          - {labels: '{alertname="ScanStale"}', value: 2}
          - {labels: '{alertname="LinkLost",port="down"}', value: 1}
          - {labels: '{alertname="LinkLost",port="vanished"}', value: 1}
          - {labels: '{alertname="LinkSlower",port="slower"}', value: 1}
          - {labels: '{alertname="LinkFlapping",port="flapping"}', value: 1}
          - {labels: '{alertname="SymbolErrors",port="noisy"}', value: 1}
          - {labels: '{alertname="ReceiveErrors",port="receive_errors"}', value: 1}
          - {labels: '{alertname="CounterSaturated",port="saturated"}', value: 1}
          - {labels: '{alertname="SubnetManagerMissing"}', value: 1}
          - {labels: '{alertname="CriticalFinding",port="degraded"}', value: 1}
          - {labels: '{alertname="CheckIncomplete"}', value: 1}

  - name: LinkLost is limited to the links that are known to be down
    interval: 1m
    input_series:
      - {series: 'ibtop_port_up{instance="a",port="p:1"}', values: '1x10 0x10'}
      - {series: 'ibtop_port_up{instance="b",port="p:1"}', values: '1x20'}
      - {series: 'ibtop_port_up{instance="b",port="repaired"}', values: '1x5 0x10 1x5'}
      - {series: 'ibtop_port_up{instance="b",port="relabeled"}', values: '1x10 stale'}
      - {series: 'ibtop_port_up{instance="b",port="relabeled",node="n"}', values: '_x11 1x10'}
      - {series: 'ibtop_port_up{instance="failed_scan",port="p:1"}', values: '1x10 stale'}
    alert_rule_test:
      - alertname: LinkLost
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, port: "p:1", severity: critical}
            exp_annotations: {summary: "p:1 on a was last active at 1970-01-01 00:10:00 +0000 UTC"}
