<script setup>
import { reactive, ref } from "vue";

const OFFICES = { 11: "Berlin", 12: "Lisbon", 13: "Oslo", 14: "Singapore", 15: "Toronto" };
const COLLEAGUES = { 201: "Amara Okafor", 202: "Jonas Weber", 203: "Mei Tanaka", 204: "Sofia Rossi" };
const RULES = {
  purpose: { required: true, message: "Say what the trip is for." },
  office: { required: true, message: "Choose an office." },
  departure: { required: true, message: "Choose a day." },
};

const form = ref();
const answer = ref("");
const trip = reactive({
  purpose: "",
  office: undefined,
  departure: undefined,
  nights: undefined,
  colleagues: [],
  transport: undefined,
  advance: false,
  bookings: [],
  notes: "",
});

async function send() {
  const isValid = await form.value.validate().catch(() => false);
  if (!isValid) return;
  const response = await fetch("/bookings", { method: "POST", body: JSON.stringify(trip) });
  answer.value = await response.text();
}
</script>

<template>
  <el-card shadow="never">
    <template #header>
      <header>
        <h1>Travel request</h1>
        <p>Your manager approves it, and the travel desk books it.</p>
      </header>
    </template>
    <el-form ref="form" data-codraft :model="trip" :rules="RULES" label-position="top" @submit.prevent="send">
      <div class="columns">
        <el-form-item label="Purpose" prop="purpose" class="wide">
          <el-input v-model="trip.purpose" />
        </el-form-item>
        <el-form-item label="Destination" prop="office">
          <el-select v-model="trip.office" placeholder="Choose an office" clearable>
            <el-option v-for="(name, id) in OFFICES" :key="id" :label="name" :value="id" />
          </el-select>
        </el-form-item>
        <el-form-item label="Travelling with" prop="colleagues">
          <el-select v-model="trip.colleagues" placeholder="Nobody" multiple filterable>
            <el-option v-for="(name, id) in COLLEAGUES" :key="id" :label="name" :value="id" />
          </el-select>
        </el-form-item>
        <el-form-item label="Departure" prop="departure">
          <el-date-picker v-model="trip.departure" format="DD/MM/YYYY" value-format="YYYY-MM-DD" />
        </el-form-item>
        <el-form-item label="Nights" prop="nights">
          <el-input-number v-model="trip.nights" :min="0" :max="30" />
        </el-form-item>
        <el-form-item label="Transport" prop="transport">
          <el-radio-group v-model="trip.transport">
            <el-radio value="rail">Train</el-radio>
            <el-radio value="air">Plane</el-radio>
            <el-radio value="road">Own car</el-radio>
          </el-radio-group>
        </el-form-item>
        <el-form-item label="Cash advance" prop="advance">
          <el-switch v-model="trip.advance" />
        </el-form-item>
        <el-form-item label="Please book" prop="bookings" class="wide">
          <el-checkbox-group v-model="trip.bookings">
            <el-checkbox value="hotel">Hotel</el-checkbox>
            <el-checkbox value="car">Hire car</el-checkbox>
            <el-checkbox value="room">Meeting room</el-checkbox>
          </el-checkbox-group>
        </el-form-item>
        <el-form-item label="Notes" prop="notes" class="wide">
          <el-input v-model="trip.notes" type="textarea" :rows="3" />
        </el-form-item>
      </div>
      <el-button type="primary" native-type="submit">Send request</el-button>
    </el-form>
    <el-alert v-if="answer" :title="answer" type="success" :closable="false" />
  </el-card>
</template>
