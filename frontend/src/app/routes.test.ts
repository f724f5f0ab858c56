import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { expect, test } from "vitest";
import { useRouter } from "wouter";
import { findPage } from "./routes";

/** wouter gives out its parser only inside a component. */
function pageAt(path: string) {
  const found: ReturnType<typeof findPage>[] = [];
  renderToString(createElement(() => void found.push(findPage(useRouter().parser, path))));
  return found[0];
}

test.each([
  ["/", "Tasks"],
  ["/tasks/", "Tasks"],
  ["/forms/task-create", "Tasks"],
  ["/forms/jobs-add-job", "Jobs"],
  ["/forms/booking", "Forms"],
  ["/audit/abc", "Audit"],
])("%s is on the %s page", (path, label) => {
  expect(pageAt(path)?.route.nav?.label).toBe(label);
});

test.each(["My förm (v1.2)", "a&b", "a%26b", "100% #1?"])("the form id %s comes back from its address", (formId) => {
  expect(pageAt(`/forms/${encodeURIComponent(formId)}`)?.params.formId).toBe(formId);
});

test.each(["/nowhere", "/forms/a/b", "/audit/%E0%A4%A"])("%s is no page", (path) => {
  expect(pageAt(path)).toBeNull();
});
