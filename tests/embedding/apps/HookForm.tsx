// What react-hook-form has beyond plain inputs: a field array, a Controller with no native control, and dates.

import { AiHelp, createEmbedding } from "codraft/react-hook-form";
import { Controller, useFieldArray, useForm, useWatch } from "react-hook-form";

const embedding = createEmbedding({ baseUrl: new URLSearchParams(location.search).get("codraft") ?? "" });

export function HookForm() {
  const guests = [{ ref: 7, name: "Bo", password: "hush" }];
  const form = useForm({ defaultValues: { cabin: "economy", start: null, floor: "", locker: "hush", guests } });
  const { control, register } = form;
  const { fields } = useFieldArray({ control, name: "guests" });
  return (
    <form>
      <AiHelp embedding={embedding} form={form} formId="trip" />
      <Controller
        control={control}
        name="cabin"
        render={({ field }) => (
          <div data-codraft-field="cabin">
            <button type="button" onClick={() => field.onChange("first")}>
              {field.value}
            </button>
          </div>
        )}
      />
      <input aria-label="Start" type="date" {...register("start", { valueAsDate: true })} />
      <input aria-label="First" type="radio" value="1" {...register("floor")} />
      <input aria-label="Second" type="radio" value="2" {...register("floor")} />
      <input aria-label="Locker" type="password" {...register("locker")} />
      {fields.map(({ id }, at) => (
        <p key={id}>
          <input aria-label={`Guest ${at}`} {...register(`guests.${at}.name`)} />
          <input aria-label={`Key ${at}`} {...register(`guests.${at}.password`)} />
        </p>
      ))}
      <output>{JSON.stringify(useWatch({ control }))}</output>
    </form>
  );
}
