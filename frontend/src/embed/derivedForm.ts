// Keeps a derived form's definition up with its page. This part of the script is loaded only for such a form.

import type { Client } from "../core/client/client";
import type { Refused } from "../core/client/http";
import { formPath } from "../core/client/routes";
import { same } from "../core/form/canonical";
import type { CompileForm, FormManifest, FormView, Identity } from "../core/generated/wire";
import type { DerivedForm } from "../core/hosts/host";
import { keptDraftOf } from "../core/hosts/page/keptDraft";
import { labelOf, ownNameOf } from "../core/hosts/page/labels";
import { type Control, controlsOf } from "../core/hosts/page/match";
import { widgetOf } from "../core/hosts/page/widget";
import { identityKey } from "../core/ids";
import { localStateKey } from "../core/session/localState";
import { createQueue, createStore, type WritableStore } from "../core/store";
import { tabStorage } from "../core/webStorage";
import { type Definition, derive, pathOf } from "./infer";
import { findWidgets } from "./widgets/findWidgets";

export { describe, showsErrors } from "./infer";

const LOOK_INTERVAL_MS = 100;
const DISCLOSURE = "data-codraft-disclosure";
const WATCHED = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["class", "style", "hidden", "open", "name", "type", DISCLOSURE],
};

type Compiled = { definition: Definition; manifest: FormManifest };

export interface DerivingOptions {
  client: Client;
  formId: string;
  /** The page may replace the form's element. */
  form(): HTMLFormElement;
  identity: Identity;
  /** The person has not left the form since its draft was last kept. */
  goesOn: boolean;
  signal: AbortSignal;
}

const keyOf = (identity: Identity) => `codraft:definition:${identityKey(identity)}`;

/** The definition from before the page was loaded again, if a kept value or a conversation depends on it. */
function earlierDefinition({ identity, formId, goesOn }: DerivingOptions): Definition | undefined {
  const kept = keptDraftOf(identity, goesOn);
  const isInUse =
    kept && (kept.values.length || kept.offered?.length || tabStorage.get(localStateKey(identity, formId)));
  return isInUse ? tabStorage.get(keyOf(identity)) : undefined;
}

function hasFields({ properties }: Definition): boolean {
  return Object.keys(properties ?? {}).length > 0;
}

/** Much cheaper than deriving, and different whenever a field may have come. */
function outlineOf(form: HTMLFormElement): unknown[] {
  const isShown = (control: Control) =>
    (widgetOf(control)?.element ?? control).checkVisibility?.({ visibilityProperty: true, opacityProperty: true });
  // A framework may keep a nameless box for the wizard's next step, and only change the words around it.
  const nameOf = (control: Control) => ownNameOf(control) || labelOf(control);
  const disclosures = [...form.querySelectorAll(`[${DISCLOSURE}]`)].map((one) => one.getAttribute(DISCLOSURE));
  const controls = controlsOf(form).flatMap((one) => [one, nameOf(one), one.type, isShown(one)]);
  // A panel that unfolds changes nothing but heights.
  return [...controls, ...disclosures, form.offsetHeight];
}

export class DerivedPageForm implements DerivedForm {
  /** By the definition that the manifest is of. A newer one may not have been taken, and a new element has none. */
  readonly pathOf = (control: Control) => pathOf(control, this.compiled.get()?.definition);
  private readonly inOrder = createQueue();
  private compiled: WritableStore<Compiled | undefined> = createStore(undefined);
  private refused: { definition: Definition; refusal: Refused } | undefined;
  private outline: unknown[] = [];
  private watching: AbortController | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private onFirstAnswer: (refusal?: Refused) => void = () => {};

  constructor(private readonly options: DerivingOptions) {
    // A field may have appeared while the server was away.
    const stop = options.client.onOpen(() => this.watching && this.lookSoon());
    options.signal.addEventListener("abort", () => {
      stop();
      this.watching?.abort();
    });
  }

  get = (): Compiled => this.compiled.get() as Compiled;

  subscribe = this.compiled.subscribe;

  /** Resolves once the form shows a field, which in a closed dialog may be long. `get` works unless it was refused. */
  start(): Promise<Refused | undefined> {
    return new Promise((resolve) => {
      this.onFirstAnswer = resolve;
      this.watch();
      void this.refresh();
    });
  }

  /** Follows the form's present element. */
  watch(): void {
    const form = this.options.form();
    this.watching?.abort();
    this.watching = new AbortController();
    const { signal } = this.watching;
    // A style sheet may reveal a field when a box is ticked, or the whole form when a dialog opens, with no mutation.
    const observers = [new MutationObserver(this.lookSoon), new ResizeObserver(this.lookSoon)] as const;
    observers[0].observe(form, WATCHED);
    observers[1].observe(form);
    for (const type of ["change", "transitionend"]) form.addEventListener(type, this.lookSoon, { signal });
    signal.addEventListener("abort", () => {
      for (const observer of observers) observer.disconnect();
    });
  }

  refresh(): Promise<void> {
    return this.inOrder(() => this.update().catch((error) => console.error(error)));
  }

  private lookSoon = (): void => {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      const outline = outlineOf(this.options.form());
      const isAsBefore = outline.length === this.outline.length && outline.every((one, at) => one === this.outline[at]);
      if (!isAsBefore) void this.refresh();
    }, LOOK_INTERVAL_MS);
  };

  private async update(): Promise<void> {
    const { client, formId, form, identity, signal } = this.options;
    await findWidgets(form());
    if (signal.aborted) return;
    this.outline = outlineOf(form());
    const known = this.compiled.get()?.definition;
    const definition = derive(form(), known ?? earlierDefinition(this.options));
    if (!hasFields(definition) || same(definition, known) || same(definition, this.refused?.definition)) return;
    const body: CompileForm = { formId, definition };
    const result = await client.request<FormView>("POST", formPath("compile"), body);
    if (signal.aborted) return;
    if (result.ok) {
      tabStorage.set(keyOf(identity), definition);
      this.compiled.set({ definition, manifest: result.value.manifest });
    } else if (result.code === "unavailable") {
      this.outline = [];
    } else {
      this.refused = { definition, refusal: result };
      if (known) console.warn(`Codraft: the form's new fields were refused. ${result.error}`);
    }
    this.onFirstAnswer(result.ok ? undefined : result);
  }
}
