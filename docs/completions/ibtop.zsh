#compdef ibtop
# Written by make docs; do not edit.
local -a keys=(time host port interval hop lid link_layer state phys_state rate_gbps width speed rx_pause_percent tx_pause_percent rx_bytes_per_sec rx_bytes rx_bytes_delta tx_bytes_per_sec tx_bytes tx_bytes_delta rx_packets_per_sec rx_packets rx_packets_delta tx_packets_per_sec tx_packets tx_packets_delta rx_unicast_per_sec rx_unicast rx_unicast_delta tx_unicast_per_sec tx_unicast tx_unicast_delta rx_multicast_per_sec rx_multicast rx_multicast_delta tx_multicast_per_sec tx_multicast tx_multicast_delta symbol_error symbol_error_delta port_rcv_errors port_rcv_errors_delta port_rcv_remote_physical_errors port_rcv_remote_physical_errors_delta port_rcv_switch_relay_errors port_rcv_switch_relay_errors_delta port_rcv_constraint_errors port_rcv_constraint_errors_delta port_xmit_constraint_errors port_xmit_constraint_errors_delta excessive_buffer_overrun_errors excessive_buffer_overrun_errors_delta port_xmit_discards port_xmit_discards_delta vl15_dropped vl15_dropped_delta link_error_recovery link_error_recovery_delta link_downed link_downed_delta local_link_integrity_errors local_link_integrity_errors_delta xmit_wait_per_sec xmit_wait xmit_wait_delta cnp_sent_per_sec cnp_sent cnp_sent_delta cnp_received_per_sec cnp_received cnp_received_delta ecn_marked_per_sec ecn_marked ecn_marked_delta out_of_buffer_per_sec out_of_buffer out_of_buffer_delta out_of_sequence_per_sec out_of_sequence out_of_sequence_delta retransmits_per_sec retransmits retransmits_delta fec_corrected_per_sec fec_corrected fec_corrected_delta fec_uncorrectable fec_uncorrectable_delta phy_raw_errors phy_raw_errors_delta phy_symbol_errors phy_symbol_errors_delta phy_received_bits phy_received_bits_delta fec_codewords fec_codewords_delta fec_max_symbols crc_errors crc_errors_delta corrected_bits_per_sec corrected_bits corrected_bits_delta received_bits_per_sec received_bits received_bits_delta temperature_celsius temperature_margin_celsius transceiver_margin_celsius link_down_reason rx_pause_time_per_sec rx_pause_time rx_pause_time_delta tx_pause_time_per_sec tx_pause_time tx_pause_time_delta rx_pause_per_sec rx_pause rx_pause_delta tx_pause_per_sec tx_pause tx_pause_delta rx_discards_per_sec rx_discards rx_discards_delta tx_discards_per_sec tx_discards tx_discards_delta pause_storms pause_storms_delta pcie_corrected_per_sec pcie_corrected pcie_corrected_delta pcie_uncorrected pcie_uncorrected_delta pcie_bridge_corrected_per_sec pcie_bridge_corrected pcie_bridge_corrected_delta pcie_bridge_uncorrected pcie_bridge_uncorrected_delta procs util_percent peak_rx_bytes_per_sec peak_tx_bytes_per_sec new_errors stall_percent raw_ber symbol_ber total_bytes total_packets total_drops total_filtered port_count min_util_percent max_util_percent min_util_port node_type hca_type num_ports fw_ver hw_rev board_id node_guid port_num node_desc peer sys_image_guid port_guid gid gid_prefix lid_end sm_lid capabilities driver netdev pci_address numa_node pcie_speed pcie_width role cable bond_members gpu notes gid_index gid_type ip mtu device pid user job container qps qps_error qps_moving mr_bytes command node vendor_id device_id lmc enhanced_port0 fan_count min_fan_rpm peer_lid peer_guid peer_port_num baseline_peer cable_vendor cable_part cable_serial severity problem advice code)
local -a names=(
	'list:Describe each port\: link, addresses, adapter and slot.'
	'procs:List the processes that use each device\: user, job and QPs.'
	'nodes:List the subnet'\''s switches, adapters and routers.'
	'links:List the subnet'\''s ports, each with its link and its peer.'
	'check:Check the ports'\'' health, and report each problem with advice.'
	'perfquery:Read or reset raw counters, with perfquery'\''s arguments and layout.'
	'columns:Explain the columns, the notes and the finding codes.'
	'help:Show all options of a command.'
)
local -i dashes=${words[(i)--]}
if ((dashes < CURRENT)); then
	shift dashes words
	((CURRENT -= dashes))
	_normal
	return
fi
case ${words[(r)(list|procs|nodes|links|check|perfquery|columns)]} in
'') _arguments -s \
	'*-r[interval\: 1, 0.1, 250ms or 1m (default 5)]:T: ' \
	'*--refresh[interval\: 1, 0.1, 250ms or 1m (default 5)]:T: ' \
	'*-n[stop after N samples]:N: ' \
	'*--count[stop after N samples]:N: ' \
	'*--peak[also read the traffic every T, and show its highest rate]:T: ' \
	'*--baseline[one row per port since the --totals snapshot in FILE]:FILE:_files' \
	'*-f[read a log'\''s rows instead of ports; -r resamples them]:LOG:_files' \
	'*--file[read a log'\''s rows instead of ports; -r resamples them]:LOG:_files' \
	'*--since[with -f, only rows after TIME, such as 02\:00]:TIME: ' \
	'*--until[with -f, only rows up to TIME]:TIME: ' \
	'*--io[bytes and packets per second, and utilization]' \
	'*--errors[the nine port error counters]' \
	'*--link[link status, and the three link error counters]' \
	'*--congestion[transmit wait, CNPs, ECN marks and retransmits]' \
	'*-a[--io, --errors, --link and --congestion together]' \
	'*--all[--io, --errors, --link and --congestion together]' \
	'*--pfc[RoCE\: time paused, pause frames and discards]' \
	'*--phy[FEC, CRC errors, bit error rate and temperature]' \
	'*-o[these columns (see ibtop columns); +KEYS adds them]:KEYS:{compset -P +; _sequence compadd - $keys}' \
	'*--columns[these columns (see ibtop columns); +KEYS adds them]:KEYS:{compset -P +; _sequence compadd - $keys}' \
	'*--hw[the driver'\''s hw_counters files that match GLOB]:GLOB: ' \
	'*--eth[the netdev'\''s ethtool -S statistics that match GLOB]:GLOB: ' \
	'*--totals[cumulative traffic instead of rates; prints immediately]' \
	'*--delta[in text, errors as deltas per interval, not totals]' \
	'*-z[omit rows in which no selected value has changed]' \
	'*--skip-idle[omit rows in which no selected value has changed]' \
	'*--top[keep the N highest rows]:N: ' \
	'*--bottom[keep the N lowest known rows, lowest first]:N: ' \
	'*--group-by[a row per host, rail or switch]:host|device|switch:(host device switch)' \
	'*--sort[sort the rows by a column, highest first]:KEY:{compset -P +; _sequence compadd - $keys}' \
	'*--sum[add a row with the sum of the ports]' \
	'*--json[one JSON object per line, in base units]' \
	'*--csv[CSV with the same keys]' \
	'*--no-header[omit the header line]' \
	'*--prometheus[one snapshot of totals, in Prometheus'\''s text format]' \
	'*--units[unit of data in text (default MB, which is 10^6 bytes)]:MB|MiB|GB|GiB|Gb:(MB MiB GB GiB Gb)' \
	'*--time[time format (default rfc3339; clock on a terminal)]:rfc3339|clock|unix:(rfc3339 clock unix)' \
	'*--log[append the rows to FILE]:FILE:_files' \
	'*--summary[at exit, print each port'\''s totals and peaks on stderr]' \
	'*-p[only these ports\: mlx5_0\:1, ib0, '\''leaf*\:1-4'\'']:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--port[only these ports\: mlx5_0\:1, ib0, '\''leaf*\:1-4'\'']:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*-x[exclude these ports]:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--exclude[exclude these ports]:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*-e[also show ports whose link layer is Ethernet]' \
	'*--ethernet[also show ports whose link layer is Ethernet]' \
	'*--demo[use a simulated host and fabric]' \
	'*--fabric[every linked port of the subnet (as root)]' \
	'*--lid[the linked ports of the node with LID, or only PORTS]:LID\[\:PORTS\]: ' \
	'*--guid[like --lid, by the GUID of a port or a node]:GUID\[\:PORTS\]: ' \
	'*--via[read local ports from sysfs, by MAD, or at their switch]:sysfs|mad|switch:(sysfs mad switch)' \
	'*--hosts[only the subnet'\''s adapters]' \
	'*--switches[only the subnet'\''s switches]' \
	'*--path[the ports of every shortest route between two nodes]:A,B: ' \
	'*-h[-h shows the common options, and --help all of them]' \
	'*--help[-h shows the common options, and --help all of them]' \
	'*-V[show the version]' \
	'*--version[show the version]' \
	'*--align[tick on multiples of the interval, to synchronize hosts]' \
	'*-m[lock the process in memory]' \
	'*--memory-lock[lock the process in memory]' \
	'*--color[color (default\: on a terminal, unless NO_COLOR is set)]:auto|always|never:(auto always never)' \
	'*--sysfs[sysfs, or a copy of it (default\: $IBTOP_SYSFS or /sys)]:DIR:_files' \
	'*--gid[like --lid, by the GID of a port]:GID: ' \
	'*--reset-at[reset a counter at PERCENT of its range, for all readers]:PERCENT: ' \
	'*-C[the adapter that sends MADs (default\: the first active)]:DEVICE:compadd /sys/class/infiniband/*(N\:t)' \
	'*--ca[the adapter that sends MADs (default\: the first active)]:DEVICE:compadd /sys/class/infiniband/*(N\:t)' \
	'*-P[the port of that adapter that sends MADs]:N: ' \
	'*--ca-port[the port of that adapter that sends MADs]:N: ' \
	'*--timeout[timeout of a MAD'\''s 4 tries (default 200, 200, 400, 1000)]:MS: ' \
	'*--m-key[the subnet'\''s M_Key]:KEY: ' \
	'*--vs-key[the VS_Key, for NVIDIA'\''s registers]:KEY: ' \
	'*--node-name-map[names for GUIDs (default /etc/rdma/ib-node-name-map)]:FILE:_files' \
	'*--ibsim[send MADs to the ibsim whose socket name is NAME]:NAME: ' \
	'*:argument:{_describe command names}' ;;
'list') _arguments -s \
	'*--json[one JSON object per line, in base units]' \
	'*--csv[CSV with the same keys]' \
	'*--no-header[omit the header line]' \
	'*-a[in text, every key, in a block per port]' \
	'*--all[in text, every key, in a block per port]' \
	'*--gids[a row for each GID in use, with its index and address]' \
	'*-o[these columns (see ibtop columns); +KEYS adds them]:KEYS:{compset -P +; _sequence compadd - $keys}' \
	'*--columns[these columns (see ibtop columns); +KEYS adds them]:KEYS:{compset -P +; _sequence compadd - $keys}' \
	'*-p[only these ports\: mlx5_0\:1, ib0, '\''leaf*\:1-4'\'']:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--port[only these ports\: mlx5_0\:1, ib0, '\''leaf*\:1-4'\'']:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*-x[exclude these ports]:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--exclude[exclude these ports]:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*-e[the default here; with --demo, add a RoCE port]' \
	'*--ethernet[the default here; with --demo, add a RoCE port]' \
	'*--demo[use a simulated host and fabric]' \
	'*--fabric[every linked port of the subnet (as root)]' \
	'*--lid[the linked ports of the node with LID, or only PORTS]:LID\[\:PORTS\]: ' \
	'*--guid[like --lid, by the GUID of a port or a node]:GUID\[\:PORTS\]: ' \
	'*--via[read local ports from sysfs, by MAD, or at their switch]:sysfs|mad|switch:(sysfs mad switch)' \
	'*--hosts[only the subnet'\''s adapters]' \
	'*--switches[only the subnet'\''s switches]' \
	'*-h[-h shows the common options, and --help all of them]' \
	'*--help[-h shows the common options, and --help all of them]' \
	'*-V[show the version]' \
	'*--version[show the version]' \
	'*--color[color (default\: on a terminal, unless NO_COLOR is set)]:auto|always|never:(auto always never)' \
	'*--sysfs[sysfs, or a copy of it (default\: $IBTOP_SYSFS or /sys)]:DIR:_files' \
	'*--gid[like --lid, by the GID of a port]:GID: ' \
	'*-C[the adapter that sends MADs (default\: the first active)]:DEVICE:compadd /sys/class/infiniband/*(N\:t)' \
	'*--ca[the adapter that sends MADs (default\: the first active)]:DEVICE:compadd /sys/class/infiniband/*(N\:t)' \
	'*-P[the port of that adapter that sends MADs]:N: ' \
	'*--ca-port[the port of that adapter that sends MADs]:N: ' \
	'*--timeout[timeout of a MAD'\''s 4 tries (default 200, 200, 400, 1000)]:MS: ' \
	'*--m-key[the subnet'\''s M_Key]:KEY: ' \
	'*--vs-key[the VS_Key, for NVIDIA'\''s registers]:KEY: ' \
	'*--node-name-map[names for GUIDs (default /etc/rdma/ib-node-name-map)]:FILE:_files' \
	'*--ibsim[send MADs to the ibsim whose socket name is NAME]:NAME: ' \
	'*:argument:()' ;;
'procs') _arguments -s \
	'*-r[interval\: 1, 0.1, 250ms or 1m (default\: print once)]:T: ' \
	'*--refresh[interval\: 1, 0.1, 250ms or 1m (default\: print once)]:T: ' \
	'*-n[stop after N samples]:N: ' \
	'*--count[stop after N samples]:N: ' \
	'*--json[one JSON object per line, in base units]' \
	'*--csv[CSV with the same keys]' \
	'*--no-header[omit the header line]' \
	'*-o[these columns (see ibtop columns); +KEYS adds them]:KEYS:{compset -P +; _sequence compadd - $keys}' \
	'*--columns[these columns (see ibtop columns); +KEYS adds them]:KEYS:{compset -P +; _sequence compadd - $keys}' \
	'*--units[unit of data in text (default MB, which is 10^6 bytes)]:MB|MiB|GB|GiB|Gb:(MB MiB GB GiB Gb)' \
	'*--time[time format (default rfc3339; clock on a terminal)]:rfc3339|clock|unix:(rfc3339 clock unix)' \
	'*-p[only these ports\: mlx5_0\:1, ib0, '\''leaf*\:1-4'\'']:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--port[only these ports\: mlx5_0\:1, ib0, '\''leaf*\:1-4'\'']:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*-x[exclude these ports]:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--exclude[exclude these ports]:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*-e[the default here; with --demo, add a RoCE port]' \
	'*--ethernet[the default here; with --demo, add a RoCE port]' \
	'*--demo[use a simulated host and fabric]' \
	'*-h[-h shows the common options, and --help all of them]' \
	'*--help[-h shows the common options, and --help all of them]' \
	'*-V[show the version]' \
	'*--version[show the version]' \
	'*--color[color (default\: on a terminal, unless NO_COLOR is set)]:auto|always|never:(auto always never)' \
	'*--sysfs[sysfs, or a copy of it (default\: $IBTOP_SYSFS or /sys)]:DIR:_files' \
	'*:argument:()' ;;
'nodes') _arguments -s \
	'*--hosts[only the subnet'\''s adapters]' \
	'*--switches[only the subnet'\''s switches]' \
	'*-p[only these ports\: mlx5_0\:1, ib0, '\''leaf*\:1-4'\'']:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--port[only these ports\: mlx5_0\:1, ib0, '\''leaf*\:1-4'\'']:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*-x[exclude these ports]:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--exclude[exclude these ports]:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--demo[use a simulated host and fabric]' \
	'*--fabric[the whole subnet, which is the default here]' \
	'*--json[one JSON object per line, in base units]' \
	'*--csv[CSV with the same keys]' \
	'*--no-header[omit the header line]' \
	'*-o[these columns (see ibtop columns); +KEYS adds them]:KEYS:{compset -P +; _sequence compadd - $keys}' \
	'*--columns[these columns (see ibtop columns); +KEYS adds them]:KEYS:{compset -P +; _sequence compadd - $keys}' \
	'*-h[-h shows the common options, and --help all of them]' \
	'*--help[-h shows the common options, and --help all of them]' \
	'*-V[show the version]' \
	'*--version[show the version]' \
	'*--sysfs[sysfs, or a copy of it (default\: $IBTOP_SYSFS or /sys)]:DIR:_files' \
	'*--color[color (default\: on a terminal, unless NO_COLOR is set)]:auto|always|never:(auto always never)' \
	'*-C[the adapter that sends MADs (default\: the first active)]:DEVICE:compadd /sys/class/infiniband/*(N\:t)' \
	'*--ca[the adapter that sends MADs (default\: the first active)]:DEVICE:compadd /sys/class/infiniband/*(N\:t)' \
	'*-P[the port of that adapter that sends MADs]:N: ' \
	'*--ca-port[the port of that adapter that sends MADs]:N: ' \
	'*--timeout[timeout of a MAD'\''s 4 tries (default 200, 200, 400, 1000)]:MS: ' \
	'*--m-key[the subnet'\''s M_Key]:KEY: ' \
	'*--vs-key[the VS_Key, for NVIDIA'\''s registers]:KEY: ' \
	'*--node-name-map[names for GUIDs (default /etc/rdma/ib-node-name-map)]:FILE:_files' \
	'*--ibsim[send MADs to the ibsim whose socket name is NAME]:NAME: ' \
	'*:argument:()' ;;
'links') _arguments -s \
	'*--down[only the ports that are down]' \
	'*--degraded[only links at 1X, or below what both ends have enabled]' \
	'*--baseline[add the peers recorded in FILE, and omit unused ports]:FILE:_files' \
	'*--hosts[only the subnet'\''s adapters]' \
	'*--switches[only the subnet'\''s switches]' \
	'*-p[only these ports\: mlx5_0\:1, ib0, '\''leaf*\:1-4'\'']:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--port[only these ports\: mlx5_0\:1, ib0, '\''leaf*\:1-4'\'']:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*-x[exclude these ports]:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--exclude[exclude these ports]:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--demo[use a simulated host and fabric]' \
	'*--fabric[the whole subnet, which is the default here]' \
	'*--json[one JSON object per line, in base units]' \
	'*--csv[CSV with the same keys]' \
	'*--no-header[omit the header line]' \
	'*-o[these columns (see ibtop columns); +KEYS adds them]:KEYS:{compset -P +; _sequence compadd - $keys}' \
	'*--columns[these columns (see ibtop columns); +KEYS adds them]:KEYS:{compset -P +; _sequence compadd - $keys}' \
	'*--ibnetdiscover[the whole topology, in ibnetdiscover'\''s text format]' \
	'*-h[-h shows the common options, and --help all of them]' \
	'*--help[-h shows the common options, and --help all of them]' \
	'*-V[show the version]' \
	'*--version[show the version]' \
	'*--sysfs[sysfs, or a copy of it (default\: $IBTOP_SYSFS or /sys)]:DIR:_files' \
	'*--color[color (default\: on a terminal, unless NO_COLOR is set)]:auto|always|never:(auto always never)' \
	'*-C[the adapter that sends MADs (default\: the first active)]:DEVICE:compadd /sys/class/infiniband/*(N\:t)' \
	'*--ca[the adapter that sends MADs (default\: the first active)]:DEVICE:compadd /sys/class/infiniband/*(N\:t)' \
	'*-P[the port of that adapter that sends MADs]:N: ' \
	'*--ca-port[the port of that adapter that sends MADs]:N: ' \
	'*--timeout[timeout of a MAD'\''s 4 tries (default 200, 200, 400, 1000)]:MS: ' \
	'*--m-key[the subnet'\''s M_Key]:KEY: ' \
	'*--vs-key[the VS_Key, for NVIDIA'\''s registers]:KEY: ' \
	'*--node-name-map[names for GUIDs (default /etc/rdma/ib-node-name-map)]:FILE:_files' \
	'*--ibsim[send MADs to the ibsim whose socket name is NAME]:NAME: ' \
	'*:argument:()' ;;
'check') _arguments -s \
	'*-r[sampling duration (default 1)]:T: ' \
	'*--refresh[sampling duration (default 1)]:T: ' \
	'*--expect-rate[a link slower than GBPS is critical]:GBPS: ' \
	'*--expect-ports[fewer than N active ports is critical]:N: ' \
	'*--expect-rails[a remote host with fewer than N active links is critical]:N: ' \
	'*--phy[also bit error rates, and switch fans and temperatures]' \
	'*--baseline[compare with an earlier state or a cabling plan]:FILE:_files' \
	'*--fail-on[the lowest failing severity (default warning), and codes]:LIST:(info warning critical link_dropped port_vanished not_active link_down link_training link_degraded below_rate bond_member_down too_few_ports no_active_port slower_than_twin link_errors high_ber packets_dropped transport_errors transport_failures pause_storm over_threshold saturated old_errors no_device pcie_slow pcie_errors overheating firmware_differs mtu_mismatch no_ip_gid no_sm several_sms duplicate_lid duplicate_guid fan_failed host_missing rail_swap rail_missing slower_than_peers congestion_root node_missing link_missing link_moved link_slower link_new errors_since flapping reset_since no_answer stalled unreadable no_counters counters_reset no_ports rate_unknown unreachable no_match not_checked ports_left_out)' \
	'*--ignore[omit the findings that have these codes]:CODES:(link_dropped port_vanished not_active link_down link_training link_degraded below_rate bond_member_down too_few_ports no_active_port slower_than_twin link_errors high_ber packets_dropped transport_errors transport_failures pause_storm over_threshold saturated old_errors no_device pcie_slow pcie_errors overheating firmware_differs mtu_mismatch no_ip_gid no_sm several_sms duplicate_lid duplicate_guid fan_failed host_missing rail_swap rail_missing slower_than_peers congestion_root node_missing link_missing link_moved link_slower link_new errors_since flapping reset_since no_answer stalled unreadable no_counters counters_reset no_ports rate_unknown unreachable no_match not_checked ports_left_out)' \
	'*--json[one JSON object per line, in base units]' \
	'*--csv[CSV with the same keys]' \
	'*--no-header[omit the header line]' \
	'*--prometheus[the exit code and findings, in Prometheus'\''s text format]' \
	'*-p[only these ports\: mlx5_0\:1, ib0, '\''leaf*\:1-4'\'']:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--port[only these ports\: mlx5_0\:1, ib0, '\''leaf*\:1-4'\'']:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*-x[exclude these ports]:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*--exclude[exclude these ports]:SEL:compadd /sys/class/infiniband/*(N\:t)' \
	'*-e[also show ports whose link layer is Ethernet]' \
	'*--ethernet[also show ports whose link layer is Ethernet]' \
	'*--demo[use a simulated host and fabric]' \
	'*--fabric[every linked port of the subnet (as root)]' \
	'*--lid[the linked ports of the node with LID, or only PORTS]:LID\[\:PORTS\]: ' \
	'*--guid[like --lid, by the GUID of a port or a node]:GUID\[\:PORTS\]: ' \
	'*--via[read local ports from sysfs, by MAD, or at their switch]:sysfs|mad|switch:(sysfs mad switch)' \
	'*--hosts[only the subnet'\''s adapters]' \
	'*--switches[only the subnet'\''s switches]' \
	'*-h[-h shows the common options, and --help all of them]' \
	'*--help[-h shows the common options, and --help all of them]' \
	'*-V[show the version]' \
	'*--version[show the version]' \
	'*--thresholds[limits for totals (default\: error_thresholds in /etc)]:FILE:_files' \
	'*--color[color (default\: on a terminal, unless NO_COLOR is set)]:auto|always|never:(auto always never)' \
	'*--sysfs[sysfs, or a copy of it (default\: $IBTOP_SYSFS or /sys)]:DIR:_files' \
	'*--gid[like --lid, by the GID of a port]:GID: ' \
	'*-C[the adapter that sends MADs (default\: the first active)]:DEVICE:compadd /sys/class/infiniband/*(N\:t)' \
	'*--ca[the adapter that sends MADs (default\: the first active)]:DEVICE:compadd /sys/class/infiniband/*(N\:t)' \
	'*-P[the port of that adapter that sends MADs]:N: ' \
	'*--ca-port[the port of that adapter that sends MADs]:N: ' \
	'*--timeout[timeout of a MAD'\''s 4 tries (default 200, 200, 400, 1000)]:MS: ' \
	'*--m-key[the subnet'\''s M_Key]:KEY: ' \
	'*--vs-key[the VS_Key, for NVIDIA'\''s registers]:KEY: ' \
	'*--node-name-map[names for GUIDs (default /etc/rdma/ib-node-name-map)]:FILE:_files' \
	'*--ibsim[send MADs to the ibsim whose socket name is NAME]:NAME: ' \
	'*:argument:()' ;;
'perfquery') _arguments -s \
	'*-x[64-bit counters]' \
	'*--extended[64-bit counters]' \
	'*-X[data sent, by service level]' \
	'*--xmtsl[data sent, by service level]' \
	'*-S[data received, by service level]' \
	'*--rcvsl[data received, by service level]' \
	'*-D[transmit discards, by cause]' \
	'*--xmtdisc[transmit discards, by cause]' \
	'*-E[receive errors, by cause]' \
	'*--rcverr[receive errors, by cause]' \
	'*-T[error correction at FDR and above, by lane]' \
	'*--extended_speeds[error correction at FDR and above, by lane]' \
	'*--oprcvcounters[packets and data received with the sampled opcode]' \
	'*--flowctlcounters[flow control packets]' \
	'*--vloppackets[packets received with the sampled opcode, by virtual lane]' \
	'*--vlopdata[data received with the sampled opcode, by virtual lane]' \
	'*--vlxmitflowctlerrors[late flow control updates, by virtual lane]' \
	'*--vlxmitcounters[transmit wait, by virtual lane]' \
	'*--swportvlcong[a switch'\''s congestion drops, by virtual lane]' \
	'*--rcvcc[packets received with a FECN or BECN mark]' \
	'*--slrcvfecn[FECN marks received, by service level]' \
	'*--slrcvbecn[BECN marks received, by service level]' \
	'*--xmitcc[time spent congested]' \
	'*--vlxmittimecc[time spent congested, by data lane]' \
	'*-c[the sampling configuration]' \
	'*--smplctl[the sampling configuration]' \
	'*-a[sum all ports of the node, or the listed ports]' \
	'*--all_ports[sum all ports of the node, or the listed ports]' \
	'*-l[with -a or port 255, show each port]' \
	'*--loop_ports[with -a or port 255, show each port]' \
	'*-r[show the counters, then reset them]' \
	'*--reset_after_read[show the counters, then reset them]' \
	'*-R[reset the counters without showing them]' \
	'*--Reset_only[reset the counters without showing them]' \
	'*-L[the address is a LID (the default)]' \
	'*--Lid[the address is a LID (the default)]' \
	'*-G[the address is a port GUID]' \
	'*--Guid[the address is a port GUID]' \
	'*--dgid[the destination port'\''s GID; replaces the address argument]:GID: ' \
	'*-s[the subnet manager that resolves -G and --dgid]:LID: ' \
	'*--sm_port[the subnet manager that resolves -G and --dgid]:LID: ' \
	'*-C[the adapter that sends MADs (default\: the first active)]:DEVICE:compadd /sys/class/infiniband/*(N\:t)' \
	'*--Ca[the adapter that sends MADs (default\: the first active)]:DEVICE:compadd /sys/class/infiniband/*(N\:t)' \
	'*-P[the port of the local adapter to send from]:N: ' \
	'*--Port[the port of the local adapter to send from]:N: ' \
	'*-y[the subnet'\''s M_Key; on a terminal, -y x prompts for it]:KEY: ' \
	'*--m_key[the subnet'\''s M_Key; on a terminal, -y x prompts for it]:KEY: ' \
	'*-z[read FILE instead of /etc/infiniband-diags/ibdiag.conf]:FILE:_files' \
	'*--config[read FILE instead of /etc/infiniband-diags/ibdiag.conf]:FILE:_files' \
	'*--demo[use a simulated host and fabric]' \
	'*--json[one JSON object for each port]' \
	'*-v[log each step to stderr]' \
	'*--verbose[log each step to stderr]' \
	'*-e[log each request that was lost or rejected]' \
	'*--errors[log each request that was lost or rejected]' \
	'*-d[log each request and reply]' \
	'*--debug[log each request and reply]' \
	'*-h[-h shows the common options, and --help all of them]' \
	'*--help[-h shows the common options, and --help all of them]' \
	'*-V[show the version]' \
	'*--version[show the version]' \
	'*-t[timeout of a MAD'\''s 4 tries (default 200, 200, 400, 1000)]:MS: ' \
	'*--timeout[timeout of a MAD'\''s 4 tries (default 200, 200, 400, 1000)]:MS: ' \
	'*--ibsim[send MADs to the ibsim whose socket name is NAME]:NAME: ' \
	'*--sysfs[sysfs, or a copy of it (default\: $IBTOP_SYSFS or /sys)]:DIR:_files' \
	'*:argument:()' ;;
'columns') _arguments -s \
	'*--json[one JSON object per line, in base units]' \
	'*--csv[CSV with the same keys]' \
	'*--no-header[omit the header line]' \
	'*--demo[use a simulated host and fabric]' \
	'*-h[-h shows the common options, and --help all of them]' \
	'*--help[-h shows the common options, and --help all of them]' \
	'*-V[show the version]' \
	'*--version[show the version]' \
	'*--color[color (default\: on a terminal, unless NO_COLOR is set)]:auto|always|never:(auto always never)' \
	'*--sysfs[sysfs, or a copy of it (default\: $IBTOP_SYSFS or /sys)]:DIR:_files' \
	'*:argument:($keys)' ;;
esac
