// Lights up the CPUs of whatever is pointed at, or failing that, focused.
// The report is complete without this script.
"use strict";

(function () {
    let source = null;
    let marked = [];

    function mark(element, name) {
        element.classList.add(name);
        marked.push(element);
    }

    // "0-3,8" gives a test for those numbers.
    function parseList(list) {
        const ranges = list.split(",").map(range => range.split("-").map(Number));

        return number => ranges.some(
            range => number >= range[0] && number <= range[range.length - 1]);
    }

    // "2:0-3,8" is those CPUs of the second figure.
    function light(spec) {
        const [number, list] = spec.split(":");
        const figure = document.getElementById("layout-" + number);
        const isListed = parseList(list);

        if (!list)
            return;
        mark(figure, "dimmed");
        for (const cpu of figure.querySelectorAll("[data-cpu]"))
            if (isListed(Number(cpu.dataset.cpu)))
                mark(cpu, "lit");
    }

    // A CPU that one rank holds stands for that rank's entry below the figure.
    function sourceOf(element) {
        const cpu = element && element.closest("[data-cpu][data-rank]");

        if (cpu)
            return cpu.closest("figure").querySelector(
                `[data-lights][data-rank="${cpu.dataset.rank}"]`);
        return element && element.closest("[data-lights]");
    }

    function follow(element) {
        const next = sourceOf(element) || sourceOf(document.activeElement);

        if (next === source)
            return;
        source = next;
        for (const old of marked)
            old.classList.remove("lit", "dimmed", "source");
        marked = [];
        if (source) {
            mark(source, "source");
            source.dataset.lights.split(" ").forEach(light);
        }
    }

    document.addEventListener("mouseover", event => follow(event.target));
    document.addEventListener("focusin", event => follow(event.target));
    document.addEventListener("focusout", () => follow(null));
    document.documentElement.addEventListener("mouseleave", () => follow(null));

    // Paper cannot be clicked.
    window.addEventListener("beforeprint", () => {
        for (const details of document.querySelectorAll("#findings details"))
            details.open = true;
    });

    for (const hint of document.querySelectorAll("#nodes > h2 + .hint")) {
        const more = hint.appendChild(document.createElement("span"));

        more.className = "screen-only";
        more.textContent = " Point at a rank or a finding to light up its" +
                           " CPUs; click to keep them lit.";
    }
})();
