package cli

import (
	"fmt"
	"testing"
)

// addTwoFunctionAdapter returns an injector that adds an adapter with two 400 Gb/s functions, the second of which has
// no carrier. The first has an active port with GIDs, and the virtual function "dual_vf".
func addTwoFunctionAdapter(model *adapterModel, hasSecondDevice bool) faultInjector {
	return func(b *hostBuilder, _ *fakeDevice) {
		parent := b.addAdapter("dual0", model, b.addSlot())
		for i := range 2 {
			functionDir := formatFunctionDir(parent.pciDir, i)
			b.addPCIFunction(model, functionDir, model.driver)
			b.addNetdev(fmt.Sprint("dual_p", i), functionDir, fmt.Sprint("p", i), 400000)
		}
		b.setup.writeFiles(parent.portDir, "gid_attrs/ndevs/0", "dual_p0")
		b.setup.setCarrierDown("dual_p1")
		b.addVirtualFunction("dual_vf", parent, 2)
		if hasSecondDevice {
			b.addAdapter("dual1", model, formatFunctionDir(parent.pciDir, 1))
		}
	}
}

func TestTwoPlanesWithGIDsOnPhysicalFunction(t *testing.T) {
	const args = "check -p dual_vf"
	runLinkCases(t, []linkCase{
		{
			"failed plane", planesHost, addTwoFunctionAdapter(connectX8RoCE, false), args, findingKeys,
			[]string{"warning link_down dual_vf:1 plane dual_p1 is down"}, 1,
		},
		{"two ports", planesHost, addTwoFunctionAdapter(connectX8RoCE, true), args, "code", nil, 0},
		{"model without planes", planesHost, addTwoFunctionAdapter(connectX7RoCE, false), args, "code", nil, 0},
	})
}
