# Written by make docs; do not edit.
_ibtop() {
	local i command='' words='' current=${COMP_WORDS[COMP_CWORD]} keys='time host port interval hop lid link_layer state phys_state rate_gbps width speed rx_pause_percent tx_pause_percent rx_bytes_per_sec rx_bytes rx_bytes_delta tx_bytes_per_sec tx_bytes tx_bytes_delta rx_packets_per_sec rx_packets rx_packets_delta tx_packets_per_sec tx_packets tx_packets_delta rx_unicast_per_sec rx_unicast rx_unicast_delta tx_unicast_per_sec tx_unicast tx_unicast_delta rx_multicast_per_sec rx_multicast rx_multicast_delta tx_multicast_per_sec tx_multicast tx_multicast_delta symbol_error symbol_error_delta port_rcv_errors port_rcv_errors_delta port_rcv_remote_physical_errors port_rcv_remote_physical_errors_delta port_rcv_switch_relay_errors port_rcv_switch_relay_errors_delta port_rcv_constraint_errors port_rcv_constraint_errors_delta port_xmit_constraint_errors port_xmit_constraint_errors_delta excessive_buffer_overrun_errors excessive_buffer_overrun_errors_delta port_xmit_discards port_xmit_discards_delta vl15_dropped vl15_dropped_delta link_error_recovery link_error_recovery_delta link_downed link_downed_delta local_link_integrity_errors local_link_integrity_errors_delta xmit_wait_per_sec xmit_wait xmit_wait_delta cnp_sent_per_sec cnp_sent cnp_sent_delta cnp_received_per_sec cnp_received cnp_received_delta ecn_marked_per_sec ecn_marked ecn_marked_delta out_of_buffer_per_sec out_of_buffer out_of_buffer_delta out_of_sequence_per_sec out_of_sequence out_of_sequence_delta retransmits_per_sec retransmits retransmits_delta fec_corrected_per_sec fec_corrected fec_corrected_delta fec_uncorrectable fec_uncorrectable_delta phy_raw_errors phy_raw_errors_delta phy_symbol_errors phy_symbol_errors_delta phy_received_bits phy_received_bits_delta fec_codewords fec_codewords_delta fec_max_symbols crc_errors crc_errors_delta corrected_bits_per_sec corrected_bits corrected_bits_delta received_bits_per_sec received_bits received_bits_delta temperature_celsius temperature_margin_celsius transceiver_margin_celsius link_down_reason rx_pause_time_per_sec rx_pause_time rx_pause_time_delta tx_pause_time_per_sec tx_pause_time tx_pause_time_delta rx_pause_per_sec rx_pause rx_pause_delta tx_pause_per_sec tx_pause tx_pause_delta rx_discards_per_sec rx_discards rx_discards_delta tx_discards_per_sec tx_discards tx_discards_delta pause_storms pause_storms_delta pcie_corrected_per_sec pcie_corrected pcie_corrected_delta pcie_uncorrected pcie_uncorrected_delta pcie_bridge_corrected_per_sec pcie_bridge_corrected pcie_bridge_corrected_delta pcie_bridge_uncorrected pcie_bridge_uncorrected_delta procs util_percent peak_rx_bytes_per_sec peak_tx_bytes_per_sec new_errors stall_percent raw_ber symbol_ber total_bytes total_packets total_drops total_filtered port_count min_util_percent max_util_percent min_util_port node_type hca_type num_ports fw_ver hw_rev board_id node_guid port_num node_desc peer sys_image_guid port_guid gid gid_prefix lid_end sm_lid capabilities driver netdev pci_address numa_node pcie_speed pcie_width role cable bond_members gpu notes gid_index gid_type ip mtu device pid user job container qps qps_error qps_moving mr_bytes command node vendor_id device_id lmc enhanced_port0 fan_count min_fan_rpm peer_lid peer_guid peer_port_num baseline_peer cable_vendor cable_part cable_serial severity problem advice code'
	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		list | procs | nodes | links | check | perfquery | columns) command=${command:-${COMP_WORDS[i]}} ;;
		--) # a program, then its files
			COMPREPLY=()
			((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$current")
			compopt -o default -o filenames 2>/dev/null
			return
			;;
		esac
	done
	case $command:${COMP_WORDS[COMP_CWORD-1]} in
	:-r | :--refresh) : ;;
	:-n | :--count) : ;;
	:--peak) : ;;
	:--baseline) compopt -o default ;;
	:-f | :--file) compopt -o default ;;
	:--since) : ;;
	:--until) : ;;
	:-o | :--columns) words=$keys ;;
	:--hw) : ;;
	:--eth) : ;;
	:--top) : ;;
	:--bottom) : ;;
	:--group-by) words='host device switch' ;;
	:--sort) words=$keys ;;
	:--units) words='MB MiB GB GiB Gb' ;;
	:--time) words='rfc3339 clock unix' ;;
	:--log) compopt -o default ;;
	:-p | :--port) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	:-x | :--exclude) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	:--lid) : ;;
	:--guid) : ;;
	:--via) words='sysfs mad switch' ;;
	:--path) : ;;
	:--color) words='auto always never' ;;
	:--sysfs) compopt -o default ;;
	:--gid) : ;;
	:--reset-at) : ;;
	:-C | :--ca) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	:-P | :--ca-port) : ;;
	:--timeout) : ;;
	:--m-key) : ;;
	:--vs-key) : ;;
	:--node-name-map) compopt -o default ;;
	:--ibsim) : ;;
	:*) words="-r --refresh -n --count --peak --baseline -f --file --since --until --io --errors --link --congestion -a --all --pfc --phy -o --columns --hw --eth --totals --delta -z --skip-idle --top --bottom --group-by --sort --sum --json --csv --no-header --prometheus --units --time --log --summary -p --port -x --exclude -e --ethernet --demo --fabric --lid --guid --via --hosts --switches --path -h --help -V --version --align -m --memory-lock --color --sysfs --gid --reset-at -C --ca -P --ca-port --timeout --m-key --vs-key --node-name-map --ibsim help list procs nodes links check perfquery columns" ;;
	list:-o | list:--columns) words=$keys ;;
	list:-p | list:--port) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	list:-x | list:--exclude) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	list:--lid) : ;;
	list:--guid) : ;;
	list:--via) words='sysfs mad switch' ;;
	list:--color) words='auto always never' ;;
	list:--sysfs) compopt -o default ;;
	list:--gid) : ;;
	list:-C | list:--ca) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	list:-P | list:--ca-port) : ;;
	list:--timeout) : ;;
	list:--m-key) : ;;
	list:--vs-key) : ;;
	list:--node-name-map) compopt -o default ;;
	list:--ibsim) : ;;
	list:*) words="--json --csv --no-header -a --all --gids -o --columns -p --port -x --exclude -e --ethernet --demo --fabric --lid --guid --via --hosts --switches -h --help -V --version --color --sysfs --gid -C --ca -P --ca-port --timeout --m-key --vs-key --node-name-map --ibsim" ;;
	procs:-r | procs:--refresh) : ;;
	procs:-n | procs:--count) : ;;
	procs:-o | procs:--columns) words=$keys ;;
	procs:--units) words='MB MiB GB GiB Gb' ;;
	procs:--time) words='rfc3339 clock unix' ;;
	procs:-p | procs:--port) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	procs:-x | procs:--exclude) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	procs:--color) words='auto always never' ;;
	procs:--sysfs) compopt -o default ;;
	procs:*) words="-r --refresh -n --count --json --csv --no-header -o --columns --units --time -p --port -x --exclude -e --ethernet --demo -h --help -V --version --color --sysfs" ;;
	nodes:-p | nodes:--port) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	nodes:-x | nodes:--exclude) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	nodes:-o | nodes:--columns) words=$keys ;;
	nodes:--sysfs) compopt -o default ;;
	nodes:--color) words='auto always never' ;;
	nodes:-C | nodes:--ca) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	nodes:-P | nodes:--ca-port) : ;;
	nodes:--timeout) : ;;
	nodes:--m-key) : ;;
	nodes:--vs-key) : ;;
	nodes:--node-name-map) compopt -o default ;;
	nodes:--ibsim) : ;;
	nodes:*) words="--hosts --switches -p --port -x --exclude --demo --fabric --json --csv --no-header -o --columns -h --help -V --version --sysfs --color -C --ca -P --ca-port --timeout --m-key --vs-key --node-name-map --ibsim" ;;
	links:--baseline) compopt -o default ;;
	links:-p | links:--port) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	links:-x | links:--exclude) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	links:-o | links:--columns) words=$keys ;;
	links:--sysfs) compopt -o default ;;
	links:--color) words='auto always never' ;;
	links:-C | links:--ca) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	links:-P | links:--ca-port) : ;;
	links:--timeout) : ;;
	links:--m-key) : ;;
	links:--vs-key) : ;;
	links:--node-name-map) compopt -o default ;;
	links:--ibsim) : ;;
	links:*) words="--down --degraded --baseline --hosts --switches -p --port -x --exclude --demo --fabric --json --csv --no-header -o --columns --ibnetdiscover -h --help -V --version --sysfs --color -C --ca -P --ca-port --timeout --m-key --vs-key --node-name-map --ibsim" ;;
	check:-r | check:--refresh) : ;;
	check:--expect-rate) : ;;
	check:--expect-ports) : ;;
	check:--expect-rails) : ;;
	check:--baseline) compopt -o default ;;
	check:--fail-on) words='info warning critical link_dropped port_vanished not_active link_down link_training link_degraded below_rate bond_member_down too_few_ports no_active_port slower_than_twin link_errors high_ber packets_dropped transport_errors transport_failures pause_storm over_threshold saturated old_errors no_device pcie_slow pcie_errors overheating firmware_differs mtu_mismatch no_ip_gid no_sm several_sms duplicate_lid duplicate_guid fan_failed host_missing rail_swap rail_missing slower_than_peers congestion_root node_missing link_missing link_moved link_slower link_new errors_since flapping reset_since no_answer stalled unreadable no_counters counters_reset no_ports rate_unknown unreachable no_match not_checked ports_left_out' ;;
	check:--ignore) words='link_dropped port_vanished not_active link_down link_training link_degraded below_rate bond_member_down too_few_ports no_active_port slower_than_twin link_errors high_ber packets_dropped transport_errors transport_failures pause_storm over_threshold saturated old_errors no_device pcie_slow pcie_errors overheating firmware_differs mtu_mismatch no_ip_gid no_sm several_sms duplicate_lid duplicate_guid fan_failed host_missing rail_swap rail_missing slower_than_peers congestion_root node_missing link_missing link_moved link_slower link_new errors_since flapping reset_since no_answer stalled unreadable no_counters counters_reset no_ports rate_unknown unreachable no_match not_checked ports_left_out' ;;
	check:-p | check:--port) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	check:-x | check:--exclude) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	check:--lid) : ;;
	check:--guid) : ;;
	check:--via) words='sysfs mad switch' ;;
	check:--thresholds) compopt -o default ;;
	check:--color) words='auto always never' ;;
	check:--sysfs) compopt -o default ;;
	check:--gid) : ;;
	check:-C | check:--ca) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	check:-P | check:--ca-port) : ;;
	check:--timeout) : ;;
	check:--m-key) : ;;
	check:--vs-key) : ;;
	check:--node-name-map) compopt -o default ;;
	check:--ibsim) : ;;
	check:*) words="-r --refresh --expect-rate --expect-ports --expect-rails --phy --baseline --fail-on --ignore --json --csv --no-header --prometheus -p --port -x --exclude -e --ethernet --demo --fabric --lid --guid --via --hosts --switches -h --help -V --version --thresholds --color --sysfs --gid -C --ca -P --ca-port --timeout --m-key --vs-key --node-name-map --ibsim" ;;
	perfquery:--dgid) : ;;
	perfquery:-s | perfquery:--sm_port) : ;;
	perfquery:-C | perfquery:--Ca) words=$(ls /sys/class/infiniband 2>/dev/null) ;;
	perfquery:-P | perfquery:--Port) : ;;
	perfquery:-y | perfquery:--m_key) : ;;
	perfquery:-z | perfquery:--config) compopt -o default ;;
	perfquery:-t | perfquery:--timeout) : ;;
	perfquery:--ibsim) : ;;
	perfquery:--sysfs) compopt -o default ;;
	perfquery:*) words="-x --extended -X --xmtsl -S --rcvsl -D --xmtdisc -E --rcverr -T --extended_speeds --oprcvcounters --flowctlcounters --vloppackets --vlopdata --vlxmitflowctlerrors --vlxmitcounters --swportvlcong --rcvcc --slrcvfecn --slrcvbecn --xmitcc --vlxmittimecc -c --smplctl -a --all_ports -l --loop_ports -r --reset_after_read -R --Reset_only -L --Lid -G --Guid --dgid -s --sm_port -C --Ca -P --Port -y --m_key -z --config --demo --json -v --verbose -e --errors -d --debug -h --help -V --version -t --timeout --ibsim --sysfs" ;;
	columns:--color) words='auto always never' ;;
	columns:--sysfs) compopt -o default ;;
	columns:*) words="--json --csv --no-header --demo -h --help -V --version --color --sysfs $keys" ;;
	esac
	mapfile -t COMPREPLY < <(compgen -P "${current%"${current##*[,+]}"}" -W "$words" -- "${current##*[,+]}")
}
complete -F _ibtop ibtop
