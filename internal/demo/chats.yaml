# The demo's chats. The customer's lines and the agent's take turns, and " | " parts the ways of saying one.
# No two chats may begin alike. A share is how often one comes, beside the others.
everyday:
  - queue: orders
    share: 6
    lines:
      - Hello, where is my parcel? The tracking has not moved since Monday. | My delivery was due yesterday. Where is it now? | Hi, can you track my package for me?
      - Sorry about that. Could you please give me the order number? | Let me check. What is the order number?
      - It is 48213. | 47790, I think.
      - It was held at the depot, and went out for delivery this morning. It should reach you by 18:00.
      - Good, I will stay in. Thanks! | Great, thank you.
      - You are welcome. | Glad to help. Have a nice day.
  - queue: orders
    share: 5
    lines:
      - 你好，我的快递到哪里了？物流三天没有更新。 | 请问我的包裹什么时候发货？ | 帮我查一下物流，快递一直没到。
      - 抱歉让您久等了。请问订单号是多少？ | 您好，请提供一下订单号。
      - 订单号是 60342。 | 是 61578。
      - 包裹今天上午已到达您所在城市的网点，预计明天送达。
      - 好的，谢谢。 | 太好了，回复很及时，谢谢！
      - 不客气，祝您生活愉快。
  - queue: orders
    share: 2
    lines:
      - Can I change the delivery address of an order? | I gave the wrong address for my delivery. Can you change it?
      - Yes, until it is packed. Which order is it, please?
      - 51877. It should go to my work address. The courier can ring me on +1 202 555 0143.
      - Done. A confirmation is on its way by email.
      - That was quick, thank you. | Perfect, thanks a lot.
      - A pleasure. Have a good day.
  - queue: orders
    share: 2
    lines:
      - I would like to cancel my order, please. | Please cancel order 52904. I chose the wrong colour.
      - Of course. It has not left the warehouse, so I have cancelled it.
      - Will I be charged anything?
      - No, nothing has been taken.
      - Lovely, thanks.
      - You are welcome.
  - queue: orders
    share: 3
    sells: true
    lines:
      - Is the desk lamp in stock in green? | Do you have the walking shoes in size 42? | What is the price of the large kettle, and is it in stock?
      - It is, and there are six left. Shall I put one in your basket?
      - Yes, please. Is there a discount if I buy two?
      - There is ten percent off the second. I have applied it for you.
      - Excellent, I will order now. Thank you!
      - Thank you for shopping with us.
  - queue: orders
    share: 3
    sells: true
    lines:
      - 这款台灯还有货吗？ | 请问徒步鞋有 42 码的吗？ | 电水壶多少钱？有现货吗？
      - 您好，有现货的，今天下单明天就能发出。
      - 买两件有折扣吗？
      - 第二件九折，已经为您加到购物车了。
      - 很好，我现在就下单，谢谢！
      - 感谢您的支持，祝您购物愉快。
  - queue: orders
    share: 2
    lines:
      - I cannot log in to my account. | I forgot my password, and the reset email has not come.
      - I am sorry about that. I have sent a new link, which lasts an hour.
      - It is here, and I am in. Thanks.
      - You are welcome.
  - queue: orders
    share: 1
    lines:
      - 我的账号登录不了，密码忘记了。 | 登录时收不到验证码，怎么办？
      - 您好，请问注册的手机号是多少？
      - 是 +1 415 555 0117。
      - 已经为您重新发送，请查收。
      - 收到了，可以登录了，谢谢。
      - 不客气。
  - queue: refunds
    share: 4
    lines:
      - The kettle arrived with a cracked lid. Can I return it? | The lamp does not switch on. I would like to return it. | These shoes are too small. How do I return them?
      - I am sorry to hear that. Would you like a replacement or a refund?
      - A refund, please. How long does a refund take?
      - Up to five working days from when the parcel reaches us. I have emailed you a prepaid label.
      - I have the label. Thank you for your help.
      - You are welcome, and sorry again.
  - queue: refunds
    share: 3
    lines:
      - 鞋子尺码不合适，怎么退货？ | 台灯颜色和图片不一样，我想退货。 | 水壶买重复了，可以退货吗？
      - 您好，签收后 30 天内都可以免费退货。需要我为您预约上门取件吗？
      - 需要，明天下午可以。退款多久到账？
      - 已为您预约。仓库收到后 5 个工作日内原路退款。
      - 明白了，谢谢！ | 服务很周到，非常满意。
      - 不客气。
  - queue: billing
    share: 2
    lines:
      - I think that my card was charged twice for one order. | There are two payments on my statement for the same order.
      - Let me look. Is one of the two still marked as pending?
      - Yes, the second one is. | Yes. The card is 4111 1111 1111 1111, if that helps.
      - That one is only a hold, which your bank releases within three days. We have taken one payment.
      - That is a relief. Can I have an invoice too?
      - It is in your account now, under Invoices.
  - queue: billing
    share: 2
    lines:
      - 请问怎么开发票？ | 发票抬头写错了，能重开吗？
      - 您好，可以的。请问抬头是个人还是公司？
      - 公司，资料已经保存在账户里了。
      - 电子发票已开好，请在订单详情页下载。
      - 看到了，谢谢。
      - 不客气，祝您生活愉快。
  - queue: refunds
    share: 1
    sour: true
    lines:
      - This is ridiculous! Three weeks and still no refund. I am furious. | Terrible service. I am sick of chasing my refund, and I want to make a complaint.
      - I am very sorry. Let me find out what has happened to it.
      - It should go back to my card, 5555 5555 5555 4444. | I sent the parcel back on the third.
      - It was waiting for approval. I have approved it, and you will have it in two days.
      - We shall see. | Fine. I hope so.
      - I understand, and I apologise for the wait.
  - queue: orders
    share: 1
    sour: true
    lines:
      - 太差了！等了十天还没发货，气死我了，我要投诉！ | 什么垃圾快递，包裹摔烂了还没人管，太让人失望了！
      - 非常抱歉给您带来不便，我马上为您核实。
      - 今天必须给我一个答复。
      - 已经为您加急补发，并退还运费。
      - 行吧，希望这次别再出问题。
      - 再次向您致歉，感谢您的理解。

# These take turns, so that a topic and some words are newly rising.
incidents:
  - - queue: orders
      lines:
        - The app crashes as soon as I open it. | Since the update, your app crashes on the first screen. | Your app freezes, and shows an error.
        - Sorry about that. A fix comes out tonight, and the website works meanwhile.
        - Good, thank you.
        - Thank you for your patience.
    - queue: orders
      lines:
        - 软件更新以后一直闪退。 | 一打开软件就闪退，怎么回事？ | 软件打不开，一直报错。
        - 抱歉，修复版本今晚发布，您可以先使用网页版。
        - 好的，谢谢。
        - 感谢您的理解。
    - queue: refunds
      lines:
        - Is there a recall of the heater? | What should I do about the heater recall? | Is my heater in the recall?
        - Yours is from another batch, so it is safe to use.
        - That is good to know, thanks.
        - You are welcome.
    - queue: refunds
      lines:
        - 请问取暖器是不是要召回？ | 取暖器召回了，怎么办？ | 我的取暖器需要召回吗？
        - 您好，您购买的不在这一批次，可以放心使用。
        - 好的，谢谢。
        - 不客气。
  - - queue: billing
      lines:
        - The coupon in your newsletter is rejected at checkout. | Checkout says that my coupon has expired, but it came today. | Why is the SPRING coupon not accepted at checkout?
        - Sorry, that coupon has a fault today. I can take the amount off for you.
        - Yes, please do.
        - Done. You will see it in your basket.
    - queue: billing
      lines:
        - 优惠券用不了，结算时提示已过期。 | 今天领的优惠券为什么不能用？
        - 抱歉，这张券今天出了故障，我直接为您减免。
        - 好的，麻烦了。
        - 已经处理好了，请刷新页面。
    - queue: orders
      lines:
        - Are you still working during the snowstorm? | Will the snowstorm hold anything up this week?
        - We are, but the north may be a day late.
        - That is all right. Thanks for telling me.
        - Thank you for your patience.
    - queue: orders
      lines:
        - 这几天暴雪，你们还正常营业吗？ | 暴雪会不会有影响？
        - 您好，正常营业，北方地区可能晚一天。
        - 没关系，谢谢。
        - 感谢您的理解。

# What an agent should never say, and what the customer says to it before leaving.
quarrels:
  - {curt: "That is not my problem. Read the help page.", retort: "How rude! This is the worst service that I have ever had."}
  - {curt: "Calm down. It is your own fault.", retort: "Unbelievable. Absolutely awful, I am never shopping here again."}
  - {curt: "I already told you. Take it or leave it.", retort: "This is outrageous. Disgusting way to treat a customer!"}
  - {curt: "That is not my job. Stop complaining.", retort: "Useless! I am furious, and I want your manager."}
  - {curt: 急什么，自己想办法。, retort: 气死我了，从没见过这么差的客服！}
  - {curt: 不是说过了吗？爱买不买。, retort: 太过分了，简直是垃圾服务！}
  - {curt: 这不归我管，你自己看说明。, retort: 什么态度！太差劲了，我要投诉你！}
  - {curt: 不关我的事，随便你。, retort: 服务态度太恶劣了，再也不买了！}
