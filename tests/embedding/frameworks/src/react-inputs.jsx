import DatePicker from "react-datepicker";
import "react-datepicker/dist/react-datepicker.css";
import { NumericFormat, PatternFormat } from "react-number-format";
import Select from "react-select";
import AsyncSelect from "react-select/async";
import { Form, mount, search, useFields } from "./mount.jsx";

const asOptions = (names) => names.map((label) => ({ label, value: label.toLowerCase() }));
const COUNTRIES = asOptions(["Chile", "Niger", "Nigeria"]);
const TAGS = asOptions(["Fragile", "Heavy", "Urgent"]);
const SIZES = asOptions(["Small", "Large"]);
const CUSTOMERS = ["Acme Ltd", "Acme Holdings", "Globex"];

mount(function App() {
  const [state, set] = useFields({
    country: null,
    tags: [],
    size: null,
    customer: null,
    pickup: null,
    price: null,
    phone: "",
  });
  const chosen = (name) => (option) => set(name)(option?.value ?? null);
  const findCustomers = (query) => search(CUSTOMERS, query).then(asOptions);
  const pickup = state.pickup && new Date(`${state.pickup}T00:00`);
  return (
    <Form>
      <label htmlFor="country">Country</label>
      <Select
        inputId="country"
        name="country"
        options={COUNTRIES}
        onChange={chosen("country")}
        isClearable
        menuPortalTarget={document.body}
      />
      <label htmlFor="tags">Tags</label>
      <Select
        inputId="tags"
        name="tags"
        options={TAGS}
        onChange={(all) => set("tags")(all.map(({ value }) => value))}
        isMulti
      />
      <label htmlFor="size">Size</label>
      <Select inputId="size" options={SIZES} onChange={chosen("size")} isSearchable={false} />
      <label htmlFor="customer">Customer</label>
      <AsyncSelect inputId="customer" loadOptions={findCustomers} onChange={chosen("customer")} isClearable />
      <label htmlFor="pickup">Pickup</label>
      <DatePicker
        id="pickup"
        dateFormat="dd/MM/yyyy"
        selected={pickup}
        onChange={(day) => set("pickup")(day?.toLocaleDateString("sv") ?? null)}
      />
      <label htmlFor="price">Price</label>
      <NumericFormat
        id="price"
        suffix=" €"
        thousandSeparator="."
        decimalSeparator=","
        value={state.price ?? ""}
        onValueChange={({ floatValue }) => set("price")(floatValue ?? null)}
      />
      <label htmlFor="phone">Phone</label>
      <PatternFormat
        id="phone"
        format="(###) ###-####"
        value={state.phone}
        onValueChange={({ value }) => set("phone")(value)}
      />
    </Form>
  );
});
