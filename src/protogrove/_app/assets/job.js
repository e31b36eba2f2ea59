// Long work on the server: how far it has come, a way to cancel it, and what stopped it.

import { button, h } from "./dom.js";
import { act, live, watch } from "./link.js";

export const statusOf = (state, name) => state.table?.jobs[name]?.status;

/** `again` starts the work anew. */
export function jobView(name, title, again) {
  const step = h("span.soft");
  const meter = h("progress", { "aria-label": title });
  watch(
    (state) => state.table?.jobs[name],
    (job) => {
      step.textContent = job?.what ?? "";
      if (job?.total > 1) Object.assign(meter, { max: job.total, value: job.done });
      else meter.removeAttribute("value");
    },
  );
  return live(
    "div.job",
    (state) => [statusOf(state, name), state.table?.jobs[name]?.error],
    ([status, error]) => {
      if (status === "running") {
        return h(
          "div.working",
          h("p", h("strong", title), " · ", step),
          meter,
          button("Cancel", () => act("cancel", { job: name })),
        );
      }
      if (status === "failed")
        return h("div.notice.bad", { role: "alert" }, h("p", error), again && button("Try again", again));
      return (
        status === "cancelled" &&
        h("div.notice", h("p", `${title} was cancelled.`), again && button("Start again", again))
      );
    },
  );
}
