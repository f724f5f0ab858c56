import { type Adapter, setWidgets } from "../../core/hosts/page/widget";
import { ADAPTERS } from "./adapters";

/** Brings a form's widgets up to date. If an adapter does not load, its controls are taken for native ones. */
export async function findWidgets(form: HTMLFormElement): Promise<void> {
  const needed = ADAPTERS.filter(({ sign }) => (typeof sign === "string" ? form.querySelector(sign) : sign(form)));
  const loading = await Promise.allSettled(needed.map(({ load }) => load()));
  const adapters: Adapter[] = loading.flatMap((one) => (one.status === "fulfilled" ? one.value.adapter : []));
  setWidgets(
    form,
    adapters.flatMap((adapter) => adapter(form)),
  );
}
