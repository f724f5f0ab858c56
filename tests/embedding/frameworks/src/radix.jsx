// In a dialog, which a stray Escape or a press outside it would close.

import * as Checkbox from "@radix-ui/react-checkbox";
import * as Dialog from "@radix-ui/react-dialog";
import * as RadioGroup from "@radix-ui/react-radio-group";
import * as Select from "@radix-ui/react-select";
import * as Switch from "@radix-ui/react-switch";
import { Form, mount, useFields } from "./mount.jsx";

const PLANS = { s: "Starter", t: "Team", e: "Enterprise" };
const PERIODS = { m: "Monthly", y: "Yearly" };
const BOX = { width: 24, height: 24, padding: 0 };

function Plan() {
  const [state, set] = useFields({ plan: "", renew: false, invoice: false, period: "m" });
  return (
    <Form>
      <label htmlFor="plan">Plan</label>
      <Select.Root name="plan" value={state.plan} onValueChange={set("plan")}>
        <Select.Trigger id="plan">
          <Select.Value placeholder="Choose a plan" />
          <Select.Icon />
        </Select.Trigger>
        <Select.Portal>
          <Select.Content position="popper" style={{ background: "white", border: "1px solid" }}>
            <Select.Viewport>
              {Object.entries(PLANS).map(([value, words]) => (
                <Select.Item key={value} value={value}>
                  <Select.ItemText>{words}</Select.ItemText>
                  <Select.ItemIndicator>✓</Select.ItemIndicator>
                </Select.Item>
              ))}
            </Select.Viewport>
          </Select.Content>
        </Select.Portal>
      </Select.Root>
      <div>
        <Switch.Root id="renew" name="renew" checked={state.renew} onCheckedChange={set("renew")}>
          {state.renew ? "On" : "Off"}
        </Switch.Root>
        <label htmlFor="renew">Renew</label>
      </div>
      <div>
        <Checkbox.Root id="invoice" checked={state.invoice} onCheckedChange={set("invoice")} style={BOX}>
          <Checkbox.Indicator>✓</Checkbox.Indicator>
        </Checkbox.Root>
        <label htmlFor="invoice">Paper invoice</label>
      </div>
      <RadioGroup.Root aria-label="Period" name="period" value={state.period} onValueChange={set("period")}>
        {Object.entries(PERIODS).map(([value, words]) => (
          <div key={value}>
            <RadioGroup.Item id={`period-${value}`} value={value} style={BOX}>
              <RadioGroup.Indicator>●</RadioGroup.Indicator>
            </RadioGroup.Item>
            <label htmlFor={`period-${value}`}>{words}</label>
          </div>
        ))}
      </RadioGroup.Root>
    </Form>
  );
}

mount(function App() {
  return (
    <Dialog.Root defaultOpen>
      <Dialog.Portal>
        <Dialog.Content
          aria-describedby={undefined}
          style={{
            position: "fixed",
            top: 80,
            left: 80,
            width: 420,
            padding: 16,
            border: "1px solid",
            background: "white",
          }}
        >
          <Dialog.Title>Subscription</Dialog.Title>
          <Plan />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
});
