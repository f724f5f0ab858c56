// The handlers that a page has registered for each form. A later registration overrides the handlers that it names, and
// leaves the others of an earlier one in force.

import { type Assistant, createStore, type Unsubscribe } from "../core";
import type { ValueHandlers } from "../core/hosts/handlerHost";

export interface ActionDetail {
  form_id: string;
  request_id: string;
}

/** What a submit came to. A refusal from Codraft's own API can be returned as it is. */
export interface SubmitOutcome {
  ok: boolean;
  code?: string;
  error?: string;
  errors_by_field?: Record<string, string>;
  suggestions?: string[];
}

/** Any of these may be async. */
export interface Handlers extends ValueHandlers {
  openHandler?(detail: ActionDetail): unknown;
  cancelHandler?(detail: ActionDetail): unknown;
  submitHandler?(
    detail: ActionDetail & { walkthrough: boolean; isStillAllowed(): boolean },
  ): SubmitOutcome | undefined | Promise<SubmitOutcome | undefined>;
  /** In place of `fieldHandlers` and `getStateHandler`, for a form that has AI help and so a draft. */
  assistant?: Assistant;
}

export class Registry {
  /** By form id. A form's entry is the same object until one of its registrations comes or goes. */
  readonly forms = createStore<ReadonlyMap<string, Handlers>>(new Map());
  private layers: { formId: string; handlers: Handlers }[] = [];

  register(formId: string, handlers: Handlers): Unsubscribe {
    if (typeof formId !== "string" || !formId || typeof handlers !== "object" || !handlers) {
      throw new TypeError("wbFormBridge.register takes a form's id and an object of handlers.");
    }
    const layer = { formId, handlers };
    // A form's own registration comes and goes with its view, so it counts as the earliest whenever it comes.
    this.layers = handlers.assistant ? [layer, ...this.layers] : [...this.layers, layer];
    this.merge(formId);
    return () => {
      this.layers = this.layers.filter((other) => other !== layer);
      this.merge(formId);
    };
  }

  private merge(formId: string): void {
    const forms = new Map(this.forms.get());
    const layers = this.layers.flatMap((layer) => (layer.formId === formId ? layer.handlers : []));
    const merged: Handlers = Object.assign({}, ...layers);
    // A page that reads or writes the fields itself replaces the draft as their host.
    if (merged.fieldHandlers || merged.getStateHandler) merged.assistant = undefined;
    if (layers.length > 0) forms.set(formId, merged);
    else forms.delete(formId);
    this.forms.set(forms);
  }
}
