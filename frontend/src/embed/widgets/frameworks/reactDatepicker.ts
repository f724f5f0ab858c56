// react-datepicker. Its formats and locales are those of date-fns, so a date goes to the component itself, as it does
// from a day of its calendar.

import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { until } from "../aria/gestures";
import { onMarkupChange } from "../aria/markup";
import { periodPicker } from "../dates/datePicker";
import { type DateKind, fromIso, toIso } from "../dates/isoDates";
import { componentsAround } from "./reactComponents";

interface DatePicker {
  props: Record<string, unknown> & { selected?: Date | null };
  /** `inputValue` is what the person has typed, until they leave the box. */
  state: { inputValue?: string | null };
  calendar?: { containerRef?: { current: Element | null } } | null;
  /** Does nothing for a day that cannot be chosen. */
  setSelected(date: Date | null, event: undefined, keepsTime: boolean): void;
  setState(state: DatePicker["state"]): void;
}

const NOT_ONE_DAY = /^(selectsRange|selectsMultiple|show(MonthYear|QuarterYear|Year|Week)Picker|timeZone)$/;

function kindOf({ props }: DatePicker): DateKind {
  if (props.showTimeSelectOnly) return "time";
  return props.showTimeSelect || props.showTimeInput ? "dateTime" : "date";
}

function widgetFor(input: HTMLInputElement, picker: DatePicker): Widget {
  if (Object.entries(picker.props).some(([name, isOn]) => isOn && NOT_ONE_DAY.test(name))) {
    return periodPicker(input, input);
  }
  const kind = kindOf(picker);
  const get = () => {
    const { selected } = picker.props;
    return selected && input.value ? toIso(new Date(selected), kind) : input.value || undefined;
  };
  return {
    control: input,
    element: input,
    kind,
    parts: () => [picker.calendar?.containerRef?.current ?? []].flat(),
    get,
    async set(value) {
      const date = value ? fromIso(String(value), kind) : null;
      if (date === undefined) return;
      picker.setSelected(date, undefined, true);
      picker.setState({ inputValue: null });
      await until(() => get() === (date ? toIso(date, kind) : undefined));
    },
    isLocked: () => input.matches(":disabled") || picker.props.readOnly === true,
    onChange: onMarkupChange(input, get),
  };
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<HTMLInputElement>(".react-datepicker__input-container input")].flatMap((input) => {
    const instances = componentsAround(input, (ancestor) => ancestor === form).map(({ instance }) => instance);
    const picker = instances.find((one): one is DatePicker => "setSelected" in Object(one));
    return picker ? widgetFor(input, picker) : [];
  });
