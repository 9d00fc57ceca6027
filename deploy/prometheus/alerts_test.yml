# Each test lists every alert that fires, so it also shows that no other does.
rule_files: [alerts.yml]
evaluation_interval: 10s

tests:
  - name: a healthy site is quiet through a failover, a run of doctor and a stray fault
    interval: 10s
    input_series:
      - {series: 'up{job="holdfast",instance="w1"}', values: 1x9 0 0 1x30}
      - {series: 'holdfast_store_up{tenant="a",instance="w1"}', values: 1x9 0 0 1x30}
      - {series: 'holdfast_worker_active{tenant="a",instance="w1"}', values: 1x9 0x32}
      - {series: 'holdfast_worker_active{tenant="a",instance="w2"}', values: 0x10 1x31}
      - {series: 'holdfast_nodes_live{tenant="a",instance="w2"}', values: 2x9 0 2x31}
      - {series: 'holdfast_switch_up{switch="s",instance="w2"}', values: 1x9 0 1x31}
      - {series: 'holdfast_contacts_unconfirmed{tenant="a",instance="w2"}', values: 0x9 4 4 0x30}
      - {series: 'holdfast_event_backlog{reader="kafka",tenant="a",instance="w2"}', values: 900x42}
      - {series: 'holdfast_event_backlog_limit{tenant="a",instance="w2"}', values: 500000x42}
      - {series: 'holdfast_kafka_listening{instance="n1"}', values: 1x9 0x5 1x26}
      - {series: 'holdfast_assignments_unsent_total{instance="w2"}', values: 0x9 7x32}
      - {series: 'holdfast_calls_refused_total{reason="address",instance="n1"}', values: 1x9 2x32}
      - {series: 'holdfast_calls_refused_total{reason="store",instance="n1"}', values: 1x9 50x32}
      - {series: 'holdfast_rings_total{result="fault",instance="n1"}', values: 1x9 2x32}
    promql_expr_test:
      - {eval_time: 7m, expr: 'count_over_time(ALERTS{alertstate="firing"}[7m])', exp_samples: []}

  - name: every process is gone
    interval: 10s
    input_series:
      - {series: 'up{job="holdfast",instance="w1"}', values: 0x60}
    promql_expr_test:
      - eval_time: 1m
        expr: sum without (alertstate, job) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="HoldfastProcessDown",severity="warning",instance="w1"}', value: 1}
          - {labels: '{alertname="HoldfastUnobserved",severity="critical"}', value: 1}

  - name: one tenant has no worker, and another no node
    interval: 10s
    input_series:
      - {series: 'holdfast_store_up{tenant="a",instance="w1"}', values: 1x60}
      - {series: 'holdfast_worker_active{tenant="a",instance="w1"}', values: 0x60}
      - {series: 'holdfast_worker_active{tenant="b",instance="w1"}', values: 1x60}
      - {series: 'holdfast_nodes_live{tenant="b",instance="w1"}', values: 0x60}
    promql_expr_test:
      - eval_time: 20s
        expr: sum without (alertstate, job) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="HoldfastNoActiveWorker",severity="critical",tenant="a"}', value: 1}
          - {labels: '{alertname="HoldfastNoLiveNode",severity="critical",tenant="b"}', value: 1}

  - name: one process loses the store
    interval: 10s
    input_series:
      - {series: 'holdfast_store_up{tenant="a",instance="w1"}', values: 1x60}
      - {series: 'holdfast_store_up{tenant="a",instance="n1"}', values: 0x60}
    promql_expr_test:
      - eval_time: 30s
        expr: sum without (alertstate, job) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="HoldfastStoreDown",severity="critical",instance="n1"}', value: 1}

  - name: a switch is cut off with calls on it
    interval: 10s
    input_series:
      - {series: 'holdfast_store_up{tenant="a",instance="w1"}', values: 1x60}
      - {series: 'holdfast_switch_up{switch="s",instance="w1"}', values: 0x60}
      - {series: 'holdfast_contacts_unconfirmed{tenant="a",instance="w1"}', values: 3x60}
    promql_expr_test:
      - eval_time: 1m
        expr: sum without (alertstate, job) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="HoldfastSwitchUnreachable",severity="critical",instance="w1",switch="s"}', value: 1}
          - {labels: '{alertname="HoldfastContactsUnconfirmed",severity="warning",tenant="a"}', value: 1}

  - name: Kafka is down
    interval: 10s
    input_series:
      - {series: 'holdfast_store_up{tenant="a",instance="w1"}', values: 1x60}
      - {series: 'holdfast_kafka_listening{instance="n1"}', values: 0x60}
      - {series: 'holdfast_assignments_unsent_total{instance="w1"}', values: 0+5x60}
      - {series: 'holdfast_feed_up{consumer="history",instance="a1"}', values: 0x60}
      - {series: 'holdfast_event_backlog{reader="kafka",tenant="a",instance="w1"}', values: 0+2000x60}
      - {series: 'holdfast_event_backlog_limit{tenant="a",instance="w1"}', values: 500000x60}
      - {series: 'holdfast_event_backlog{reader="history",tenant="b",instance="w1"}', values: 0+8000x60}
      - {series: 'holdfast_event_backlog_limit{tenant="b",instance="w1"}', values: 500000x60}
    promql_expr_test:
      - eval_time: 6m
        expr: sum without (alertstate, job) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="HoldfastKafkaResultsUnheard",severity="warning",instance="n1"}', value: 1}
          - {labels: '{alertname="HoldfastKafkaResultsUnsent",severity="warning",instance="w1"}', value: 1}
          - {labels: '{alertname="HoldfastEventBacklogGrowing",severity="warning",reader="kafka",tenant="a"}', value: 1}
          - {labels: '{alertname="HoldfastEventBacklogGrowing",severity="warning",reader="history",tenant="b"}', value: 1}
          - {labels: '{alertname="HoldfastEventBacklogHalfFull",severity="critical",reader="history",tenant="b"}', value: 1}
          - {labels: '{alertname="HoldfastFeedStalled",severity="warning",consumer="history",instance="a1"}', value: 1}

  - name: the series outlast a restart and the longest allowance, and then Flink stops
    interval: 1m
    input_series:
      - {series: 'holdfast_store_up{tenant="a",instance="a1"}', values: 1x70}
      - {series: 'holdfast_analytics_written_timestamp_seconds{instance="a1"}', values: 0x10 0+60x18 0 0 1260+60x8 1740x30}
      - {series: 'holdfast_analytics_written_timestamp_seconds{instance="a2"}', values: 0x70}
    promql_expr_test:
      - {eval_time: 45m, expr: 'count_over_time(ALERTS{alertstate="firing"}[45m])', exp_samples: []}
      - eval_time: 50m
        expr: sum without (alertstate, job) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="HoldfastSeriesStalled",severity="warning"}', value: 1}

  - name: a tenant's dead webhook wakes nobody
    interval: 1m
    input_series:
      - {series: 'holdfast_store_up{tenant="a",instance="w1"}', values: 1x20}
      - {series: 'holdfast_worker_active{tenant="a",instance="w1"}', values: 1x20}
      - {series: 'holdfast_webhooks{state="failing",tenant="a",instance="w1"}', values: 1x20}
      - {series: 'holdfast_event_backlog{reader="webhook/x",tenant="a",instance="w1"}', values: 500000x20}
      - {series: 'holdfast_event_backlog_limit{tenant="a",instance="w1"}', values: 500000x20}
    promql_expr_test:
      - eval_time: 16m
        expr: sum without (alertstate, job) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="HoldfastWebhookFailing",severity="warning",tenant="a"}', value: 1}

  - name: one node is full, and another does not know a switch
    interval: 10s
    input_series:
      - {series: 'holdfast_store_up{tenant="a",instance="w1"}', values: 1x60}
      - {series: 'holdfast_calls_refused_total{reason="limit",instance="n1"}', values: 1+1x60}
      - {series: 'holdfast_calls_refused_total{reason="address",instance="n2"}', values: 1+20x60}
    promql_expr_test:
      - eval_time: 1m
        expr: sum without (alertstate, job) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="HoldfastCallsRefused",severity="critical",instance="n1",reason="limit"}', value: 1}
          - {labels: '{alertname="HoldfastPeerRefused",severity="warning",instance="n2",reason="address"}', value: 1}

  - name: a trunk fails one ring in ten
    interval: 10s
    input_series:
      - {series: 'holdfast_store_up{tenant="a",instance="w1"}', values: 1x60}
      - {series: 'holdfast_rings_total{result="fault",instance="n1"}', values: 1+1x60}
      - {series: 'holdfast_rings_total{result="answered",instance="n1"}', values: 1+9x60}
    promql_expr_test:
      - eval_time: 2m
        expr: sum without (alertstate, job) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="HoldfastRingFaults",severity="critical"}', value: 1}
