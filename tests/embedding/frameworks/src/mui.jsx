import Autocomplete from "@mui/material/Autocomplete";
import Checkbox from "@mui/material/Checkbox";
import FormControl from "@mui/material/FormControl";
import FormControlLabel from "@mui/material/FormControlLabel";
import FormLabel from "@mui/material/FormLabel";
import MenuItem from "@mui/material/MenuItem";
import Radio from "@mui/material/Radio";
import RadioGroup from "@mui/material/RadioGroup";
import Switch from "@mui/material/Switch";
import TextField from "@mui/material/TextField";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DatePicker } from "@mui/x-date-pickers/DatePicker";
import { LocalizationProvider } from "@mui/x-date-pickers/LocalizationProvider";
import { Form, mount, useFields } from "./mount.jsx";

const TEAMS = { 1: "Design", 2: "Finance", 3: "Legal" };
const DAYS = { mon: "Monday", tue: "Tuesday", wed: "Wednesday" };
const CITIES = ["Bergen", "Oslo", "Oslo Airport", "Tromsø"];
const SKILLS = ["Go", "Python", "Rust"];

function items(options) {
  return Object.entries(options).map(([value, words]) => (
    <MenuItem key={value} value={value}>
      {words}
    </MenuItem>
  ));
}

mount(function App() {
  const [state, set] = useFields({
    team: "",
    days: [],
    city: null,
    skills: [],
    title: "",
    remote: false,
    laptop: false,
    contract: "",
    start: null,
  });
  const typed = (name) => (event) => set(name)(event.target.value);
  const given = (name) => (_, value) => set(name)(value);
  const labelled = (label) => (props) => <TextField {...props} label={label} />;
  return (
    <Form>
      <TextField select name="team" label="Team" value={state.team} onChange={typed("team")}>
        <MenuItem value="">None</MenuItem>
        {items(TEAMS)}
      </TextField>
      <TextField
        select
        label="Days"
        value={state.days}
        onChange={typed("days")}
        slotProps={{ select: { multiple: true } }}
      >
        {items(DAYS)}
      </TextField>
      <Autocomplete options={CITIES} value={state.city} onChange={given("city")} renderInput={labelled("City")} />
      <Autocomplete
        multiple
        options={SKILLS}
        value={state.skills}
        onChange={given("skills")}
        renderInput={labelled("Skills")}
      />
      <Autocomplete
        freeSolo
        options={["Engineer", "Manager"]}
        inputValue={state.title}
        onInputChange={given("title")}
        renderInput={labelled("Title")}
      />
      <FormControlLabel label="Remote" control={<Switch checked={state.remote} onChange={given("remote")} />} />
      <FormControlLabel label="Laptop" control={<Checkbox checked={state.laptop} onChange={given("laptop")} />} />
      <FormControl>
        <FormLabel id="contract">Contract</FormLabel>
        <RadioGroup row aria-labelledby="contract" name="contract" value={state.contract} onChange={given("contract")}>
          <FormControlLabel value="p" label="Permanent" control={<Radio />} />
          <FormControlLabel value="t" label="Temporary" control={<Radio />} />
        </RadioGroup>
      </FormControl>
      <LocalizationProvider dateAdapter={AdapterDayjs}>
        <DatePicker
          label="Start"
          name="start"
          format="DD/MM/YYYY"
          onChange={(day) => set("start")(day?.format("YYYY-MM-DD") ?? null)}
        />
      </LocalizationProvider>
    </Form>
  );
});
