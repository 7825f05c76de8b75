package cli

import (
	"strings"
	"testing"
)

func TestGalleryHealthyHostsHaveCompleteScan(t *testing.T) {
	for _, host := range galleryHosts {
		t.Run(host.name, func(t *testing.T) {
			t.Parallel()
			builder := new(hostBuilder)
			host.addDevices(builder)
			for _, options := range []string{"", "--errors", "--all --phy -o +role,cable"} {
				snapshot, _ := runIbtopOnScenario(t, builder, strings.Fields("--prometheus "+options)...)
				if !strings.HasSuffix(snapshot, "\nibtop_scan_complete 1\n") {
					t.Errorf("--prometheus %s: expected ibtop_scan_complete 1", options)
				}
			}
		})
	}
}
