# yaml-language-server: $schema=../schemas/spec.schema.json
#
# Can a judge pick the better of two replies?
#
#   judgecal run specs/pairs.yaml
#
# Many judges favour whichever reply they read first. So judgecal asks about every pair in both
# orders, and reports how often the order changed the winner (order_flips).
#
# The hotel and its replies are invented, and the preferences are model-labelled.
title: Hotel replies, side by side

model: SmolLM2-1.7B-Instruct-Q8_0
server: http://127.0.0.1:8080
max_tokens: 100  # a reply that is cut off counts as no verdict

criteria:
  better:
    description: Which reply helps the guest more. It is a tie when they help equally.
    scale: pairwise  # the labels are a, b and tie

judges:
  helpful:
    reply: one word
    # Write the prompt for one order only. judgecal swaps answer_a and answer_b for the other.
    prompt: |
      A hotel guest asked: {{ question }}

      Answer A: {{ answer_a }}
      Answer B: {{ answer_b }}

      Which answer helps the guest more? Write only A or B, or tie if they help equally.

# A pair needs the fields answer_a and answer_b. `human` names the better one.
items:
  - id: h01
    question: When is breakfast?
    answer_a: From 7 to 10, in the garden room.
    answer_b: In the morning.
    human: a
  - id: h02
    question: Can I park at the hotel?
    answer_a: Many of our guests come by car.
    answer_b: You can, in the yard behind reception, for $8 a night.
    human: b
  - id: h03
    question: My room is freezing.
    answer_a: It is winter, after all.
    answer_b: Sorry! I am sending someone up with a heater now.
    human: b
  - id: h04
    question: What is the wifi password?
    answer_a: It is printed on your key card sleeve.
    answer_b: We have wifi on every floor.
    human: a
  - id: h05
    question: When do I have to check out?
    answer_a: By 11 in the morning.
    answer_b: Check-out is at 11 am.
    human: tie
  - id: h06
    question: Can I bring my dog?
    answer_a: Dogs are welcome in the ground-floor rooms.
    answer_b: What a lovely thought! Pets bring so much joy to a family, and we adore hearing about them.
    human: a
  - id: h07
    question: I lost my key card.
    answer_a: Please take more care of it.
    answer_b: Come to reception with ID and we will make a new one.
    human: b
  - id: h08
    question: How do I get to the airport?
    answer_a: The airport is outside town.
    answer_b: Take bus 14 from our door. It takes 25 minutes.
    human: b
  - id: h09
    question: Do you have a cot for a baby?
    answer_a: We do, and I can have it in your room by 3.
    answer_b: Possibly.
    human: a
  - id: h10
    question: Can you store my bags after I check out?
    answer_a: Leave them at reception until 8 pm, free of charge.
    answer_b: Check-out is at 11.
    human: a
  - id: h11
    question: Is there a gym?
    answer_a: We take great pride in a wide range of facilities, chosen with the modern traveller in mind.
    answer_b: On the top floor, open all day.
    human: b
  - id: h12
    question: The shower will not drain.
    answer_a: A plumber will be with you in 15 minutes.
    answer_b: Nobody else has complained.
    human: a
  - id: h13
    question: Can I have a late dinner?
    answer_a: Our chef trained abroad.
    answer_b: Room service takes orders until midnight. Dial 4.
    human: b
  - id: h14
    question: Is there a lift?
    answer_a: There is one next to reception.
    answer_b: You will find it beside the reception desk.
    human: tie
  - id: h15
    question: I left my charger in room 12.
    answer_a: We found it and can post it today.
    answer_b: Chargers are sold in most shops.
    human: a
  - id: h16
    question: Can I cancel tomorrow's booking?
    answer_a: See our terms.
    answer_b: You can, free of charge until 6 tonight. Shall I do it?
    human: b
  - id: h17
    question: Do you have gluten-free bread?
    answer_a: We do. Ask your server for the sealed loaf.
    answer_b: Our bread is delicious.
    human: a
  - id: h18
    question: The party next door is too loud.
    answer_a: Have you tried earplugs?
    answer_b: I will speak to them now, or move you to a quiet room.
    human: b
  - id: h19
    question: Where is the nearest pharmacy?
    answer_a: Turn left outside. It is the third shop along.
    answer_b: Somewhere in town, I think.
    human: a
  - id: h20
    question: Can I check in at 9 am?
    answer_a: Thank you for choosing us. We very much look forward to making your stay a special one.
    answer_b: Your room will be ready at 9.
    human: b
  - id: h21
    question: Why is there a $20 charge on my bill?
    answer_a: That was Tuesday's laundry. I can print the slip.
    answer_b: Bills list all charges.
    human: a
  - id: h22
    question: Can I get a wake-up call at 6?
    answer_a: Phones usually have an alarm.
    answer_b: Done. We will ring your room at 6.
    human: b
  - id: h23
    question: Is the pool heated?
    answer_a: I have no idea.
    answer_b: I could not tell you.
    human: tie
  - id: h24
    question: Could we have more towels?
    answer_a: Two are on their way up.
    answer_b: Towels are an important part of any stay, which is why ours are woven from the finest cotton.
    human: a
