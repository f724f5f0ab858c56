import { AiHelp, createEmbedding } from "codraft/react-hook-form";
import { useState } from "react";
import { useForm } from "react-hook-form";

const embedding = createEmbedding({ baseUrl: "http://127.0.0.1:8470", tokenUrl: "/codraft-token" });

const EMPTY = { purpose: "", date: "", seats: 2, room: "", extras: [] as string[], door_code: "" };

export function Booking() {
  const form = useForm({ defaultValues: EMPTY });
  const { register } = form;
  const [said, setSaid] = useState("");

  async function book(values: typeof EMPTY) {
    const response = await fetch("/bookings", { method: "POST", body: JSON.stringify(values) });
    setSaid(await response.text());
    if (response.ok) form.reset();
  }

  return (
    <form onSubmit={form.handleSubmit(book)}>
      <AiHelp embedding={embedding} form={form} formId="room-booking" />
      <label>
        Purpose <input required {...register("purpose")} />
      </label>
      <label>
        Date <input type="date" required {...register("date")} />
      </label>
      <label>
        Seats <input type="number" min={1} max={20} {...register("seats", { valueAsNumber: true })} />
      </label>
      <fieldset>
        <legend>Room</legend>
        <label>
          <input type="radio" value="library" {...register("room")} /> Library
        </label>
        <label>
          <input type="radio" value="studio" {...register("room")} /> Studio
        </label>
      </fieldset>
      <fieldset>
        <legend>Extras</legend>
        <label>
          <input type="checkbox" value="screen" {...register("extras")} /> Screen
        </label>
        <label>
          <input type="checkbox" value="coffee" {...register("extras")} /> Coffee
        </label>
      </fieldset>
      <label>
        Door code <input type="password" autoComplete="off" {...register("door_code")} />
      </label>
      <button type="submit">Book</button>
      <output>{said}</output>
    </form>
  );
}
