// The date and time pickers of Element Plus. A date is typed into the box, in the picker's own format.

import { announce, setNatively } from "../../../core/hosts/page/control";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { pause, pressUnderPointer, until } from "../aria/gestures";
import { keepingFocus } from "../aria/keepFocus";
import { onMarkupChange, referredTo } from "../aria/markup";
import { Popup } from "../aria/popup";
import { datePicker, periodPicker } from "../dates/datePicker";
import type { DateKind } from "../dates/isoDates";
import { formatDate, parseDate } from "./datePattern";

interface VNode {
  el?: Node;
  component?: { subTree: VNode; props: Record<string, unknown> };
  suspense?: { activeBranch?: VNode };
  children?: unknown;
}

const KINDS: Record<string, DateKind> = { date: "date", datetime: "dateTime", time: "time" };

const known = new WeakMap<Element, Widget>();

/** The props of the picker that drew `input`. A production build of Vue links only its app's root to its components. */
function pickerPropsIn(vnode: VNode | undefined, input: Element, around?: Record<string, unknown>): typeof around {
  if (!vnode || vnode.el === input) return vnode && around;
  const { component, suspense, children } = vnode;
  if (component) return pickerPropsIn(component.subTree, input, component.props.format ? component.props : around);
  for (const child of Array.isArray(children) ? children : [suspense?.activeBranch]) {
    const props = pickerPropsIn(child, input, around);
    if (props) return props;
  }
  return undefined;
}

function pickerPropsOf(input: Element): Record<string, unknown> | undefined {
  // A dialog may have been teleported out of its app's root.
  for (const root of document.querySelectorAll<Element & { _vnode?: VNode }>("[data-v-app], body > *")) {
    const props = pickerPropsIn(root._vnode, input);
    if (props) return props;
  }
  return undefined;
}

function widgetFor(input: HTMLInputElement): Widget {
  const props = pickerPropsOf(input);
  const kind = KINDS[String(props?.type)];
  if (!props || !kind) return periodPicker(input, input);
  const element = input.closest<HTMLElement>(".el-input__wrapper") ?? input;

  const calendar = new Popup({ combobox: input, input, frame: element, opener: undefined });

  /** Typing opens the calendar. The picker reads its box at the `change`, and writes back the date that it holds. */
  async function typeText(text: string): Promise<void> {
    await calendar.enter();
    setNatively(input, "value", text);
    announce(input, ["input"]);
    await until(() => calendar.isOpen);
    await pause();
    announce(input, ["change"]);
    await pause();
  }
  const enterText = (text: string) => keepingFocus(() => calendar.unseen(() => typeText(text)));

  const widget = datePicker({
    control: input,
    kind,
    parts: () => referredTo(input, "aria-controls"),
    parse: (text) => parseDate(text, String(props.format)),
    pick: (date) => enterText(formatDate(date, String(props.format))),
    // A time picker that is opened empty takes the present time, so its cross is the surer way.
    clear: async () => (await keepingFocus(() => pressUnderPointer(element, ".clear-icon"))) || enterText(""),
    isInStep: () => Boolean(props.modelValue) === Boolean(input.value),
    onChange: onMarkupChange(element, () => input.value),
  });
  return { ...widget, element, isLocked: () => input.matches(":disabled") || props.readonly === true };
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<HTMLInputElement>(".el-date-editor input")].map((input) => {
    const widget = known.get(input) ?? widgetFor(input);
    known.set(input, widget);
    return widget;
  });
