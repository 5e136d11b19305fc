/* Devices that no file of a real machine has. */
#include "config.h"

#include "observe/devices.h"
#include "unit.h"

#define SETS                                                                   \
    " cpuset=\"0x1\" complete_cpuset=\"0x1\" nodeset=\"0x1\""                  \
    " complete_nodeset=\"0x1\""
#define PCI(bus, class, id, children)                                          \
    "<object type=\"PCIDev\" pci_busid=\"0000:" bus                            \
    ".0\" pci_type=\"" class " [" id "] [0000:0000] 00\">" children            \
                             "</object>"
#define OS(type, name, children)                                               \
    "<object type=\"OSDev\" name=\"" name "\" osdev_type=\"" type              \
    "\">" children "</object>"
#define GPU(name, children) OS("5", name, children)
#define RDMA(name) OS("3", name, "")

static const struct {
    const char *xml;
    const char *found;
} cases[] = {
    {PCI("18:00", "0380", "8086:0bd6", GPU("ze1", ""))
         PCI("42:00", "0380", "8086:0bd6",
             GPU("ze0", GPU("ze0.0", "") GPU("ze0.1", ""))),
     "ze0 intel 42, ze1 intel 42, ze2 intel 18"},
    /* Exported by a job that was given the second card. */
    {PCI("18:00", "0302", "10de:2330", "")
         PCI("42:00", "0302", "10de:2330", GPU("cuda0", "")),
     "cuda0 nvidia 18, cuda1 nvidia 42"},
    /* Built-in graphics, an NPU, management VGA and an NVSwitch. */
    {PCI("00:02", "0300", "8086:a7a0", "") PCI("00:0b", "1200", "8086:7d1d", "")
         PCI("01:00", "0300", "1002:515e", "")
             PCI("05:00", "0680", "10de:22a3", ""),
     ""},
    {PCI("10:00", "0200", "1d0f:efa1", RDMA("rdmap16s0"))
         PCI("18:00", "0208", "8086:24f0", RDMA("hfi1_0"))
             PCI("42:00", "0200", "8086:1592", RDMA("irdma0")),
     "rdmap16s0 efa 10, hfi1_0 omni-path 18"},
};

static hwloc_topology_t load_machine_with(const char *devices)
{
    struct buf xml = {0};
    hwloc_topology_t hw;

    buf_printf(&xml,
               "<topology version=\"2.0\">"
               "<object type=\"Machine\" os_index=\"0\"" SETS ">"
               "<object type=\"NUMANode\" os_index=\"0\"" SETS "/>"
               "<object type=\"PU\" os_index=\"0\"" SETS "/>"
               "%s</object></topology>",
               devices);
    hwloc_topology_init(&hw);
    hwloc_topology_set_io_types_filter(hw, HWLOC_TYPE_FILTER_KEEP_ALL);
    ck_assert_int_eq(
        hwloc_topology_set_xmlbuffer(hw, buf_text(&xml), (int)xml.length + 1),
        0);
    ck_assert_int_eq(hwloc_topology_load(hw), 0);
    buf_free(&xml);
    return hw;
}

/* Add each one's name, kind and PCI bus. */
static void describe(struct buf *out, const struct device *devices, int count)
{
    for (int i = 0; i < count; i++) {
        buf_separate(out, ", ");
        buf_printf(out, "%s %s %.2s", devices[i].name, devices[i].kind,
                   devices[i].address + sizeof("0000"));
    }
}

TEST_ROUNDS(devices_are_found_in_a_file, COUNT_OF(cases))
{
    hwloc_topology_t hw = load_machine_with(cases[_i].xml);
    struct pool pool = {0};
    struct topo topo = {
        .cpus = pool_mask(&pool, hwloc_topology_get_topology_cpuset(hw))};
    struct buf found = {0};

    devices_of_hwloc(&topo, &pool, hw);
    describe(&found, topo.gpus, topo.ngpus);
    describe(&found, topo.nics, topo.nnics);
    ck_assert_str_eq(buf_text(&found), cases[_i].found);
    buf_free(&found);
    pool_free(&pool);
    hwloc_topology_destroy(hw);
}
